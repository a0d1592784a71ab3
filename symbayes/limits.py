"""Limits on size and time. docs/limits.md states them for users."""

import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from symbayes.errors import InputError, OutOfTime

MAX_TEXT = 5_000_000  # characters in one expression or study file
MAX_BRACKETS = 200
MAX_DEPTH = 1000  # of a syntax tree; each bracket can add several levels
MAX_NODES = 1_000_000  # of a claim, once its definitions are put in
MAX_DIGITS = 10_000
MAX_CONSTANT_DIGITS = 10_000_000
EXACT_BITS = 200_000  # a larger rational is left unevaluated, for ball arithmetic
DEFAULT_SECONDS = 60.0

_STACK_FRAMES = 12 * MAX_DEPTH
_deadline: ContextVar[float] = ContextVar("deadline", default=float("inf"))


class _Expired(BaseException):
    """Not an Exception, so that no library's `except Exception` swallows it."""


def checkpoint() -> None:
    """Stop here if time has run out. Threads and Windows have no alarm signal, so long loops call this."""
    if time.monotonic() >= _deadline.get():
        raise _Expired


def seconds_left() -> float:
    return _deadline.get() - time.monotonic()


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raise OutOfTime if the block takes longer than `seconds`. An enclosing limit still holds."""
    if not seconds > 0:
        raise InputError("the time limit must be a positive number of seconds")
    end = time.monotonic() + seconds
    if end >= _deadline.get():
        yield
        return
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _STACK_FRAMES))
    token = _deadline.set(end)
    try:
        with _alarm(seconds):
            yield
    except _Expired:
        raise OutOfTime(f"the time limit of {seconds:g} s ran out") from None
    except (RecursionError, MemoryError):
        raise InputError("the input is too large or too deeply nested to work with") from None
    finally:
        _deadline.reset(token)


@contextmanager
def _alarm(seconds: float) -> Iterator[None]:
    if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
        yield
        return
    started = time.monotonic()
    handler = signal.signal(signal.SIGALRM, lambda *_: checkpoint())
    pending, interval = signal.setitimer(signal.ITIMER_REAL, min(seconds, 1e8), 0.25)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler)
        if pending:
            signal.setitimer(signal.ITIMER_REAL, max(pending - (time.monotonic() - started), 1e-3), interval)


def check_digits(digits: int) -> None:
    if not 1 <= digits <= MAX_DIGITS:
        raise InputError(f"digits must be from 1 to {MAX_DIGITS:,}, not {digits:,}")
