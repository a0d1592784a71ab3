"""A certificate in words that a reader can follow."""

from collections.abc import Iterator

from sympy import Expr, S

from symbayes.algebra import checker
from symbayes.algebra.checker import Certificate, Clash, Identity, Known, Split
from symbayes.algebra.encoding import Encoding
from symbayes.algebra.products import size
from symbayes.algebra.prover import Proof
from symbayes.algebra.rational import coefficients, to_expr
from symbayes.report.document import Block, Inline, Math, bullets, equation, joined, listed, math, say
from symbayes.report.formulas import displayed
from symbayes.symbolic.functions import symbol
from symbayes.symbolic.layout import balanced
from symbayes.symbolic.logic import ANY, NONNEGATIVE, ZERO, Relation, flipped, relations, within

_MOST_STEPS, _MOST_TERMS, _LARGEST = 14, 24, 60
_WORDS = {1: "negative", 2: "zero", 3: "at most zero", 4: "positive", 5: "not zero", 6: "at least zero"}


def proof_blocks(proof: Proof, depth: int = 0) -> list[Block]:
    blocks: list[Block] = (
        [bullets([say(*(part if isinstance(part, str) else math(part) for part in note), ".") for note in proof.notes])]
        if proof.notes
        else []
    )
    if proof.steps and depth < 3:
        shown = [
            [say("First, " if proof.certificate else "", math(claim), "."), *proof_blocks(inner, depth + 1)]
            for claim, inner in proof.steps[:6]
        ]
        blocks.append(
            bullets(shown + [say(f"The other {len(proof.steps) - 6} go the same way.")] * (len(proof.steps) > 6))
        )
    if proof.encoding is None or proof.certificate is None:
        return blocks or [say("Exact algebra or ball arithmetic decides this directly.")]
    encoding, certificate = proof.encoding, proof.certificate
    steps = list(_walk(certificate))
    if isinstance(certificate, Clash) and not list(relations(encoding.clauses[certificate.clause])):
        blocks.append(say("Over a common denominator, the terms cancel exactly, and the claim holds identically."))
    elif sum(not _Telling(encoding).is_plain(step) for step in steps) > _MOST_STEPS:
        splits, identities = (sum(isinstance(step, kind) for step in steps) for kind in (Split, Identity))
        blocks.append(
            say(
                f"The certificate splits {splits} times on a sign, and closes its branches with {identities} "
                "polynomial identities. It is too long to print."
            )
        )
    else:
        blocks += [
            say("Suppose that the claim fails."),
            *_Telling(encoding).blocks(certificate, checker.given_signs(encoding.problem)),
        ]
    used = {encoding.reasons[step.clause] for step in steps if isinstance(step, Clash)}
    slots = {
        index
        for step in steps
        if isinstance(step, Identity)
        for (index, _), d in zip(step.slots, step.vanishing.degrees(), strict=True)
        if d > 0
    }
    used |= {
        reason
        for clause, reason in zip(encoding.clauses, encoding.reasons, strict=True)
        if isinstance(clause, Relation) and set(clause.left) <= slots
    }
    if facts := sorted((used | encoding.forms.identities.keys()) - {""}):
        blocks.append(say(f"Standard facts used: {'; '.join(facts)}."))
    return blocks


def _walk(certificate: Certificate) -> Iterator[Certificate]:
    stack = [certificate]
    while stack:
        yield (step := stack.pop())
        stack += [branch for _, branch in step.branches] if isinstance(step, Split) else []


class _Telling:
    def __init__(self, encoding: Encoding) -> None:
        self.encoding = encoding

    def sign(self, index: int, signs: int) -> list[Inline]:
        if len(self.encoding.polynomials[index]) > _MOST_TERMS:
            return [f"a polynomial of {len(self.encoding.polynomials[index])} terms is {_WORDS[signs]}"]
        return [math(balanced(self.encoding.expression(index), signs))]

    def is_plain(self, step: Certificate) -> bool:
        """Whether a branch is impossible at a glance: it breaks a clause, or the signs of the variables rule it out."""
        if isinstance(step, Identity):
            degrees, count = step.vanishing.degrees(), len(self.encoding.variables)
            return sum(index >= count for (index, _), d in zip(step.slots, degrees, strict=True) if d > 0) <= 1
        return isinstance(step, Clash) or all(self.is_plain(branch) for _, branch in step.branches)

    def blocks(self, step: Certificate, known: Known) -> list[Block]:
        deduced: dict[int, int] = {}
        while isinstance(step, Split) and len(live := [b for b in step.branches if not self.is_plain(b[1])]) <= 1 < len(
            step.branches
        ):
            signs, branch = (live or step.branches[-1:])[0]
            known = {**known, step.index: known.get(step.index, ANY) & signs}
            if any(isinstance(other, Clash) for _, other in step.branches if other is not branch):
                deduced[step.index] = known[step.index]
            step = branch
        parts = joined([[*self.sign(index, signs)] for index, signs in deduced.items()])
        blocks: list[Block] = [say("Then ", *parts, ".")] if parts else []
        if isinstance(step, Split):
            cases = [
                [
                    say("If ", *self.sign(step.index, s), ":"),
                    *self.blocks(b, {**known, step.index: known.get(step.index, ANY) & s}),
                ]
                for s, b in step.branches
            ]
            return [*blocks, bullets(cases)]
        if isinstance(step, Clash):
            return [*blocks, say("That is impossible, given what was assumed and supposed.")]
        return blocks + self.identity(step, known)

    def identity(self, identity: Identity, known: Known) -> list[Block]:
        signs = [flipped(known.get(i, ANY)) if negated else known.get(i, ANY) for i, negated in identity.slots]
        last = len(signs) - 1
        zeros = [j for j, d in enumerate(identity.vanishing.degrees()) if d > 0 and signs[j] == ZERO and j != last]
        polynomial = identity.vanishing.subs(dict.fromkeys(zeros, 0)) if zeros else identity.vanishing
        if len(polynomial) > _MOST_TERMS + 1:
            return [say(f"A polynomial identity of {len(polynomial)} terms, all of one sign, contradicts this.")]
        values = {
            j: self.encoding.expression(i) * (-1 if negated else 1)
            for j, ((i, negated), d) in enumerate(zip(identity.slots, identity.vanishing.degrees(), strict=True))
            if d > 0
        }
        taken = {s.name for value in values.values() for s in value.free_symbols}
        fresh = (symbol(f"s{n}") for n in range(1, 99 + len(taken)) if f"s{n}" not in taken)
        used = [j for j, d in enumerate(polynomial.degrees()) if d > 0]
        solved = polynomial.degrees()[last] == 1
        names = {
            j: values[j]
            if not values[j].is_Add or (j == last and solved and size(values[j]) < _LARGEST)
            else next(fresh)
            for j in used
        }
        given: list[object] = [balanced(values[j], ZERO) for j in zeros]
        given += [_defined(names[j], values[j], signs[j]) for j in used if names[j] is not values[j]]
        variables = [names.get(j, S.One) for j in range(len(signs))]
        lead = [say("With ", *listed(given), ",")] if given else [say("Now")]
        if not solved:
            return [
                *lead,
                *displayed(S.Zero, to_expr(polynomial, variables)),
                say("but the terms all have one sign, and one of them is not zero."),
            ]
        rest, scale = coefficients(polynomial, last)
        found = checker.term_signs(-rest * scale, signs)
        left, right = to_expr(scale, variables) * variables[last], to_expr(-rest, variables)
        if scale.is_constant():
            left, right = variables[last], to_expr(-rest / scale, variables)
        turn = int if within(found, NONNEGATIVE) else flipped
        left, right = (left, right) if turn is int else (-left, -right)
        shown = displayed(None if left == right else left, right)
        return [
            *lead,
            *shown,
            say(
                f"{'is' if left == right else 'This is'} {_WORDS.get(turn(found), 'of one sign')} term by term, "
                f"but it had to be {_WORDS[turn(signs[last])]}."
            ),
        ]


def _defined(name: Expr, value: Expr, signs: int) -> object:
    definition = equation(name, value)
    if signs == ANY:
        return definition
    sign = math(Relation(name, signs))
    return Math(
        definition.text + sign.text.removeprefix(name.name),
        (*definition.chunks, "{}" + sign.chunks[0].split("}", 1)[1]),
    )
