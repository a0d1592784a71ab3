"""A Bayes factor as a document: the model, the formula, its derivation and its value."""

from collections.abc import Iterable
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal

from sympy import S

from symbayes.evidence.bayes_factor import BayesFactor
from symbayes.evidence.comparison import Evaluation
from symbayes.evidence.restricted import Restricted
from symbayes.evidence.strength import label
from symbayes.integrate.work import Step
from symbayes.model.hypothesis import Hypothesis
from symbayes.model.specification import Specification
from symbayes.report.document import (
    Block,
    Heading,
    Inline,
    Math,
    Strong,
    bullets,
    equation,
    joined,
    listed,
    math,
    number,
    say,
)
from symbayes.report.formulas import displayed, legend
from symbayes.standard.catalogue import lookup
from symbayes.symbolic.functions import Integral, symbol
from symbayes.symbolic.logic import NONZERO, TRUE, compare, relations, symbols_of
from symbayes.symbolic.text import shown, text
from symbayes.syntax import Node
from symbayes.syntax.writer import written

BF10, BF01 = (Math(f"BF{order}", (rf"\mathrm{{BF}}_{{{order}}}",)) for order in ("10", "01"))
_LONGEST_EXACT = 120


def factor_blocks(factor: BayesFactor, evaluation: Evaluation | None, steps: bool) -> list[Block]:
    case, spec = factor.case, factor.specification
    rows = (
        [say(Strong("Test: "), lookup(spec.test, factor.values).title)]
        if spec.test
        else [say(Strong("Likelihood: "), *listed(list(spec.likelihood), "; "))]
    )
    rows += [
        say(Strong(f"{name}: "), *prior_under(factor, h)) for name, h in zip(("H1", "H0"), case.hypotheses, strict=True)
    ]
    if defaults := defaults_used(factor):
        rows.append(say(Strong("Defaults: "), *listed(list(defaults.values()))))
    blocks: list[Block] = [bullets(rows), *displayed(BF10, case.formula, factor.is_negative), *legend(case.formula)]
    if not factor.closed_form:
        blocks.append(say("No closed form was found, so the formula keeps an integral or a series."))
    if case.conditions:
        counts = [x for x in case.analysis.integers if x.is_Symbol]
        whole = [", with ", *listed(counts), " whole"] if counts else []
        blocks.append(say("This holds for ", *listed([c.holds for c in case.conditions]), *whole, "."))
    if not case.generic:
        blocks.append(say("The general formula does not cover these values, so this one was derived for them."))
    if steps:
        blocks += [Heading("Derivation", 2), *step_blocks(factor.steps)]
    if evaluation is not None:
        blocks += _value_blocks(factor, evaluation)
    elif spec.at:
        blocks += [
            say("At ", *listed(list(spec.at.values())), ":"),
            *displayed(BF10, factor.formula, factor.is_negative),
        ]
    return blocks


def defaults_used(factor: BayesFactor) -> dict[str, Node]:
    spec = factor.specification
    return {
        name: statement for name, statement in spec.defaults.items() if name not in spec.at and name in factor.values
    }


def prior_under(factor: BayesFactor, hypothesis: Hypothesis) -> list[Inline]:
    """The prior that the hypothesis ended up with."""
    prior = factor.case.analysis.priors[hypothesis.node]
    own = hypothesis.likelihood.statements if hypothesis.likelihood else ()
    parts = listed(
        [*own, *(compare(x, "=", value) for x, value in prior.fixed.items()), *(draw.node for draw in prior.draws)],
        "; ",
    )
    return parts + (
        [", restricted to ", math(prior.region)] if prior.region != TRUE and not _is_negligible(prior) else []
    )


def _is_negligible(prior: Restricted) -> bool:
    """Leaving a point out of a continuous prior changes nothing."""
    return all(r.signs == NONZERO for r in relations(prior.region)) and all(
        law.kind == "continuous" for laws in prior.laws.values() for law in laws
    )


def step_blocks(steps: Iterable[Step]) -> list[Block]:
    blocks: list[Block] = []
    for step in steps:
        if step.under:
            blocks.append(say(Strong("Under "), math(step.under), ":"))
        elif step.right is None:
            blocks.append(say(f"{step.reason[0].upper()}{step.reason[1:]}."))
        else:
            lead = (
                f"This is {step.reason}:"
                if isinstance(step.left, Integral) and "SymPy" not in step.reason
                else f"{step.reason[0].upper()}{step.reason[1:]}:"
            )
            blocks += [say(lead), *displayed(step.left, step.right)]
    return blocks


def short(decimal: str) -> str:
    """Three significant digits, or all of a whole number below ten thousand."""
    value = Decimal(decimal)
    rounded = Context(prec=3, Emax=MAX_EMAX, Emin=MIN_EMIN).plus(value)
    return f"{value:.0f}" if 1000 <= value < 10_000 else f"{rounded:g}".replace("e+", "e")


def _value_blocks(factor: BayesFactor, evaluation: Evaluation) -> list[Block]:
    exact, given = evaluation.exact, list(factor.specification.at.values())
    rows = [
        say(equation(BF10, number(evaluation.value)), " (H1 over H0)"),
        say(equation(BF01, number(evaluation.inverse)), " (H0 over H1)"),
        say(equation(Math("log BF10", (r"\log \mathrm{BF}_{10}",)), number(evaluation.log_value))),
    ]
    if exact is not None and len(text(exact)) <= _LONGEST_EXACT and exact is not S.Infinity:
        rows.append(say("exactly, ", equation(BF10, exact)))
    trust = (
        "Every digit is certified."
        if evaluation.certified
        else "These digits are an estimate: two methods agree on them, but they are not certified."
    )
    blocks: list[Block] = [say("At ", *listed(given), ":")] if given else []
    blocks += [bullets(rows), say(f"{movement(evaluation)} {trust}")]
    if factor.specification.test:
        blocks.append(say(Strong("For a results section: "), sentence(factor, evaluation)))
    return blocks


def movement(evaluation: Evaluation) -> str:
    """A Bayes factor is a change in the odds, and not the odds themselves."""
    log = Decimal(evaluation.log_value)
    if log == 0:
        return "The data leave the odds as they were."
    towards, size = ("H1", evaluation.value) if log > 0 else ("H0", evaluation.inverse)
    if log.is_infinite():
        return f"The data rule out {'H0' if log > 0 else 'H1'}."
    return (
        f"The data moved the odds towards {towards} by a factor of {short(size)}, which is conventionally called "
        f"{label(float(log))} evidence."
    )


def sentence(factor: BayesFactor, evaluation: Evaluation) -> str:
    log, case = Decimal(evaluation.log_value), factor.case
    first, second = (text(h.region) if h.region != TRUE else written(h.node) for h in case.hypotheses)
    priors = "; ".join(written(draw.node) for draw in case.analysis.priors[case.hypotheses[0].node].draws)
    inputs = {name for statement in factor.specification.prior for name in statement.names()} | {
        s.name for h in case.hypotheses for s in symbols_of(h.region)
    }
    settings = ", ".join(
        f"{name} = {shown(factor.values[name])}"
        for name in sorted(
            inputs & (factor.specification.defaults.keys() | factor.specification.at.keys()) & factor.values.keys()
        )
    )
    (likelier, other), size, order = (
        ((first, second), evaluation.value, "10") if log >= 0 else ((second, first), evaluation.inverse, "01")
    )
    under = ", with ".join(filter(None, [priors, settings])) or settings
    return (
        f"The data were {short(size)} times as likely under {likelier} as under {other} (BF{order} = {short(size)}"
        f"{'; ' + under if under else ''}), {label(float(log))} evidence that shifts the odds towards {likelier}."
    )


def model_blocks(spec: Specification, beside: Specification | None = None) -> list[Block]:
    """The model or, `beside` the study's, what a claim changes in it."""
    base = beside or Specification()
    parts = {
        "Likelihood": [*spec.likelihood] * (spec.likelihood != base.likelihood),
        "Prior": [*spec.prior] * (spec.prior != base.prior),
        "Assumed": [node for node in spec.assume if node not in base.assume],
        "Values": [node for name, node in spec.at.items() if base.at.get(name) != node],
        "Defaults": [
            node for name, node in spec.defaults.items() if name not in spec.at and base.defaults.get(name) != node
        ],
    }
    rows = [
        say(Strong(f"{title}: "), *listed(nodes, ", " if title in ("Values", "Defaults") else "; "))
        for title, nodes in parts.items()
        if nodes
    ]
    for name, node in {**spec.hypotheses, **spec.definitions}.items():
        if {**base.hypotheses, **base.definitions}.get(name) != node:
            rows.append(say(math(symbol(name)), ": " if name in spec.hypotheses else " stands for ", math(node)))
    for action, loss in spec.losses.items() if beside is None else ():
        entries: list[Inline] = (
            [math(loss)]
            if isinstance(loss, Node)
            else joined([[math(cost), " under ", math(h)] for h, cost in loss.items()])
        )
        rows.append(say("The loss of ", math(symbol(action)), " is ", *entries))
    for name, rule in spec.rules.items() if beside is None else ():
        choices = joined([[math(symbol(action)), " in ", math(symbol(cell))] for cell, action in rule.items()])
        rows.append(say("The rule ", math(symbol(name)), " takes ", *choices))
    return [bullets(rows)] if rows else []
