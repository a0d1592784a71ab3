"""How papers write a Bayes factor, a test statistic and a number."""

import re
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation

_NUMBER = r"[-+]?\s?(?:[1-9]\d{0,2}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:[.,]\d+)?|\.\d+)"
_POWER_OF_TEN = r"10\s*\^\s*[({]?\s?[-+]?\s?\d+[)}]?"
FACTOR_NAME = r"""
    (?P<inverse>\b1\s?/\s?)?
    (?P<log>(?:-\s?)?(?:\b2\s*[×*]?\s*|\b)(?:[Ll]og|[Ll]n|LOG)[\s_-]*(?:\d+|e)?\s*\(?\s*)?
    (?: (?(log)|(?<![A-Za-z])) (?:BF|B(?=\s?_?(?:10|01))) | Bayes[\s-]+[Ff]actors?(?:\s*[,(]?\s*BF)? )
    \s?_?[(\[{]? (?P<order>1,?0|0,?1|[+-]0|0[+-]|(?<![\s(])[A-Za-z]{1,9})? (?P<mark>,\s?U)? [)\]}]?\)?
"""
FACTOR = re.compile(
    rf"""{FACTOR_NAME} \s*
    (?P<relation> >=|<=|[=≈~<>≥≤:] | (?:of|was|is)\b (?:\s+(?:about|approximately|roughly|only))? ) \s*
    (?P<number> {_POWER_OF_TEN} | {_NUMBER} (?:\s?[eE]\s?[-+]?\s?\d+ | \s*[×xX*]\s*{_POWER_OF_TEN})? )
    (?P<more> \s*(?:[×xX*/^-]\s*[\d.]|thousand|[mb]illion|trillion|%) | [ ']\d{{3}}\b | [.,]\d | [kM]\b )?""",
    re.VERBOSE,
)
STATISTIC = re.compile(
    rf"""(?<![A-Za-z]) (?:
        (?P<kind>[tr]) \s?_? (?: [12]?[(\[] \s*(?:df\s*=\s*)? (?P<df>\d[\d,. ]{{0,12}}) [)\]] | (?P<subscript>\d+) )?
            \s*=\s* (?P<value>{_NUMBER})
      | (?: [FQHTzZWUVτρ] | [χXR]\^?2 | [trF]s? | rho | tau ) \|? \s? (?:[(\[][^)\]]{{1,25}}[)\]])? \s* [=<>≤≥]
    )""",
    re.VERBOSE,
)
_BOUNDS = {"<": "<", ">": ">", "<=": "<=", ">=": ">=", "≤": "<=", "≥": ">="}
_ORDERS = {"10": (False,), "+0": (False,), "-0": (False,), "01": (True,), "0+": (True,), "0-": (True,)}
_LOGARITHMS = {
    "": ("",),
    "log": ("log", "log10"),
    "log10": ("log10",),
    **dict.fromkeys(["ln", "loge"], ("log",)),
    **dict.fromkeys(["2ln", "2log", "2loge"], ("2*log",)),
}
_MOST_CHARACTERS, _LARGEST_EXPONENT = 25, 100_000


@dataclass(frozen=True)
class Form:
    """What a printed number stands for: BF10 or its inverse, under a `logarithm` named as in the language."""

    inverse: bool
    logarithm: str = ""

    def __str__(self) -> str:
        name = "BF01" if self.inverse else "BF10"
        return f"{self.logarithm}({name})" if self.logarithm else name


@dataclass(frozen=True)
class Reported:
    """A Bayes factor as printed. `relation` is ≈ or a bound, and `side` the alternative that its subscript names."""

    forms: tuple[Form, ...]
    relation: str
    number: Decimal
    side: str | None
    is_rough: bool  # "about 1200"


@dataclass(frozen=True)
class Statistic:
    """A `t` or an `r`, with its degrees of freedom or else the sample sizes that stand with it."""

    kind: str
    value: Decimal
    df: Decimal | None = None
    sizes: tuple[int, ...] = ()


def reported(factor: re.Match[str], decimal_comma: bool) -> Reported | None:
    """The Bayes factor that FACTOR found, unless its notation is of some other kind."""
    order = (factor["order"] or "").replace(",", "")
    inverses = _ORDERS.get(order) if order else (False, True)
    logarithms = _LOGARITHMS.get(re.sub(r"(?<=\w)-|[\s_(×*]", "", factor["log"] or "").lower())
    value = number(factor["number"], decimal_comma)
    if factor["more"] or factor["mark"] or inverses is None or logarithms is None or value is None:
        return None
    return Reported(
        forms=tuple(Form(inverse != bool(factor["inverse"]), log) for log in logarithms for inverse in inverses),
        relation=_BOUNDS.get(factor["relation"], "≈"),
        number=value,
        side={"+": "greater", "-": "less"}.get(order.strip("0")),
        is_rough=factor["relation"].endswith(("≈", "~", "about", "approximately", "roughly")),
    )


def number(typed: str, decimal_comma: bool) -> Decimal | None:
    """With the digits as typed. Without `decimal_comma`, a comma before three digits marks thousands."""
    plain = re.sub(r"[\s(){}]", "", typed)
    is_grouped = not decimal_comma and re.match(r"[-+]?[1-9]\d{0,2}(,\d{3})+(?!\d)", plain)
    plain = plain.replace(",", "" if is_grouped else ".")
    plain = re.sub(r"^10\^", "1e", re.sub(r"[×xX*]10\^", "e", plain))
    try:
        value = Decimal(plain)
    except InvalidOperation:
        return None
    return value if len(plain) <= _MOST_CHARACTERS and abs(value.adjusted()) < _LARGEST_EXPONENT else None


def last_place(printed: Decimal) -> Decimal:
    """One unit of the last digit."""
    return Decimal((0, (1,), int(printed.as_tuple().exponent)))
