"""The keys of a study file, checked and parsed."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from symbayes.errors import InputError, located, suggestion
from symbayes.model.inputs import tree, trees, value_statements
from symbayes.model.reader import CONSTANTS
from symbayes.model.specification import Loss, Specification
from symbayes.standard.catalogue import as_test
from symbayes.syntax import Node
from symbayes.syntax.names import is_name, spell

_MODEL = ("likelihood", "test", "alternative", "prior", "assume", "at")
_STUDY = ("format", "title", "about", *_MODEL, "hypotheses", "define", "loss", "rules", "claim", "plot")
_CLAIM = ("name", "says", "expect", "note", *_MODEL)
_PLOT = ("kind", "caption", "of", "over", "from", "to", "inner", "outer", *_MODEL)
_PLOTS = ("robustness", "posterior", "simplex", "loss")
FORMAT = 1


@dataclass(frozen=True)
class Claim:
    name: str
    says: Node
    specification: Specification
    expect: str = "proved"
    note: str = ""


@dataclass(frozen=True)
class Plot:
    kind: str
    caption: str
    specification: Specification
    options: dict[str, str]


@dataclass(frozen=True)
class Contents:
    title: str
    about: str
    specification: Specification
    claims: list[Claim]
    plots: list[Plot]


def read_study(text: str) -> Contents:
    try:
        data = tomllib.loads(text, parse_float=Decimal)
    except (tomllib.TOMLDecodeError, RecursionError, ValueError) as error:
        hint = " Put LaTeX in single quotes, where a backslash is plain." if "scape" in str(error) else ""
        hint = " It has curly quotes: use straight ones." if set(text) & set("“”") and not hint else hint
        raise InputError(f"this is not valid TOML: {error}.{hint}") from None
    if not data:
        raise InputError("the study is empty")
    _check_keys(data, _STUDY)
    if data.get("format", FORMAT) != FORMAT:
        raise InputError(
            f"this file has format {data['format']}, and this version of symbayes reads format {FORMAT}. Upgrade "
            "symbayes."
        )
    shared, claims, plots = named_parts(data), [], []
    for number, entry in enumerate(_entries(data, "claim"), 1):
        with located(f"in claim {number}"):
            claims.append(_claim(number, entry, data, shared))
    for number, entry in enumerate(_entries(data, "plot"), 1):
        with located(f"in plot {number}"):
            plots.append(_plot(entry, data, shared))
    return Contents(_string(data, "title"), _string(data, "about"), _model({}, data, shared), claims, plots)


def named_parts(data: Mapping[str, Any]) -> Specification:
    """The tables of hypotheses, definitions, losses and rules."""
    hypotheses, definitions = (_named_trees(data, key) for key in ("hypotheses", "define"))
    for name in hypotheses.keys() & definitions.keys():
        raise InputError(f"{name} is both in [hypotheses] and in [define]")
    losses = {spell(action): _loss(action, loss) for action, loss in _table(data, "loss").items()}
    return Specification(hypotheses=hypotheses, definitions=definitions, losses=losses, rules=_rules(data, losses))


def _check_keys(table: Mapping[str, Any], known: Iterable[str]) -> None:
    for key in table:
        if key not in known:
            raise InputError(
                f"{key!r} is not a known key.{suggestion(key, known) or ' The keys are ' + ', '.join(known) + '.'}"
            )


def _string(table: Mapping[str, Any], key: str, default: str = "") -> str:
    value = table.get(key, default)
    if isinstance(value, bool) or not isinstance(value, str | int | Decimal):
        raise InputError(f"{key} must be text in quotes")
    return str(value)


def _statements(table: Mapping[str, Any], key: str) -> tuple[Node, ...]:
    items = table[key] if isinstance(table.get(key), list) else [table.get(key, "")]
    return trees([_string({key: item}, key) for item in items], f"in {key}")


def _table(data: Mapping[str, Any], key: str) -> dict[str, Any]:
    if not isinstance(table := data.get(key, {}), dict):
        raise InputError(f"{key} must be a table: write [{key}] on a line of its own")
    return table


def _entries(data: Mapping[str, Any], key: str) -> list[dict[str, Any]]:
    entries = data.get(key, [])
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise InputError(f"start each {key} with [[{key}]], in double brackets")
    return entries


def _named_trees(data: Mapping[str, Any], key: str) -> dict[str, Node]:
    table = _table(data, key)
    for name in table:
        if name in _MODEL:
            raise InputError(f"{name} stands under [{key}], where it would be a name. Move it above the first [table].")
        if not is_name(name) or spell(name) in CONSTANTS:
            raise InputError(f"in [{key}]: {name!r} cannot be a name. Use letters, digits and underscores.")
    return {spell(name): tree(_string(table, name), f"in [{key}], {name}") for name in table}


def _loss(action: str, loss: Any) -> Loss:
    place = f"in [loss], {action}"
    if not is_name(action):
        raise InputError(f"{place}: an action needs a name of letters, digits and underscores")
    if isinstance(loss, dict):
        return {tree(hypothesis, place): tree(_string(loss, hypothesis), place) for hypothesis in loss}
    return tree(_string({action: loss}, action), place)


def _rules(data: Mapping[str, Any], losses: Mapping[str, Loss]) -> dict[str, dict[str, str]]:
    table, rules = _table(data, "rules"), dict[str, dict[str, str]]()
    for name in table:
        with located(f"in [rules], {name}"):
            rules[spell(name)] = rule = {spell(cell): spell(_string(table[name], cell)) for cell in _table(table, name)}
            for action in set(rule.values()) - losses.keys():
                raise InputError(f"{action!r} is not an action in [loss].{suggestion(action, losses)}")
            if not rule or not all(map(is_name, rule)) or rule.keys() != next(iter(rules.values())).keys():
                raise InputError("every rule must give an action for the same named cells")
    return rules


def _model(own: Mapping[str, Any], study: Mapping[str, Any], shared: Specification) -> Specification:
    """An entry's likelihood, test and prior replace the study's; its values and assumptions add to them."""
    source = own if "likelihood" in own or "test" in own else study
    if "likelihood" in source and "test" in source:
        raise InputError("give a likelihood or a test, not both")
    values = [table["at"] if isinstance(table.get("at"), dict) else _string(table, "at") for table in (study, own)]
    spec = replace(
        shared,
        likelihood=_statements(source, "likelihood"),
        prior=_statements(own if "prior" in own else study, "prior"),
        assume=_statements(study, "assume") + _statements(own, "assume"),
        at=value_statements(values[0]) | value_statements(values[1]),
    )
    if "test" in source:
        return as_test(
            spec, _string(source, "test"), _string(own, "alternative", _string(source, "alternative", "two-sided"))
        )
    if "alternative" in (own or study) and (own or not any("test" in entry for entry in study.get("claim", []))):
        raise InputError("alternative belongs with a test")
    return spec


def _claim(number: int, entry: Mapping[str, Any], study: Mapping[str, Any], shared: Specification) -> Claim:
    _check_keys(entry, _CLAIM)
    if "says" not in entry:
        raise InputError('a claim needs says = "..."')
    expect = _string(entry, "expect", "proved").strip().lower()
    if expect not in ("proved", "refuted"):
        raise InputError(f"expect is 'proved' or 'refuted', not {expect!r}")
    says = tree(_string(entry, "says"), "in says")
    return Claim(
        _string(entry, "name", f"Claim {number}"), says, _model(entry, study, shared), expect, _string(entry, "note")
    )


def _plot(entry: Mapping[str, Any], study: Mapping[str, Any], shared: Specification) -> Plot:
    _check_keys(entry, _PLOT)
    if (kind := _string(entry, "kind")) not in _PLOTS:
        raise InputError(f"kind is one of {', '.join(_PLOTS)}.{suggestion(kind, _PLOTS)}")
    options = {key: _string(entry, key) for key in entry if key not in ("kind", "caption", *_MODEL)}
    return Plot(kind, _string(entry, "caption"), _model(entry, study, shared), options)
