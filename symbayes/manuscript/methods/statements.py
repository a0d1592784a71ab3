"""The priors that one sentence states, and whether it speaks of one that cannot be read."""

import re
from dataclasses import dataclass, field

from symbayes.manuscript.methods import families
from symbayes.manuscript.methods.priors import DEFAULT, SOFTWARE_DEFAULTS, TEST_OF, USUAL, Prior
from symbayes.manuscript.sentences import NAMES_TEST, Sentence

ROBUSTNESS = re.compile(r"(?i)robustness|sensitivity (?:analys|check)|\brobust (?:to|across)|\bmax(?:imum)? B")
_ON_BAYES = re.compile(r"Bayes|BF|Cauchy|JZS|H1|lternative hypothesis|(?:δ|ffect[- ]size).{0,60}(?:distribut|[~≈])")
# "Prior" as a noun, and not as in "prior to", "prior work" or "two weeks prior".
_PRIOR = re.compile(
    r"""\bpriors\b | \b(?:the|default|our)\ prior\ to\b
    | (?<!(?:.day|days|week|eeks|onth|nths|year|ears|hour|ours)\ ) \bprior
      (?= \ ?[,.;:()=] | \ (?:was|is|on|for|of|with|that|which|from|in|had|has|gave|used|based|cent|distribution
          |density|width|scale|mean|location|setting|specification|parameter|and\ (?!posterior)) )""",
    re.VERBOSE | re.IGNORECASE,
)
_INFORMED = re.compile(
    r"""(?<!non-) \b(?:informed|informative|subjective|elicited|custom\w*|empirical|s[ck]eptical|enthusiastic|shifted
        |optimistic|pessimistic|non-?local|non-default|moment|unit[-\ ]information|Oosterwijk\S*|Vohs\S*)
        \ (?!consent) (?:[\w'-]+\ ){0,2}? (?:priors?\b(?!\ to)|Bayes|BF|Cauchy)
    | \bpriors?\ (?:[\w-]+\ ){0,3} (?:informed|elicited|derived|taken)\ (?:by|from)
    | \bposterior\b .{0,80} \bas\ (?:the|a|our)\ prior""",
    re.VERBOSE | re.IGNORECASE,
)
# The alternative given by a number or a range, without the word "prior".
_SPECIFIED = re.compile(
    r"""(?:\bH1|alternative\ (?:hypothesis|model)) \b [^|]{0,60}
    \b(?:point\ (?:effect|mass|hypothesis|alternative|at)|uniform\w*|modell?ed|specified|defined|represented|assum\w+)
    \b [^|]{0,60} (?<![A-Za-z\d])\d""",
    re.VERBOSE | re.IGNORECASE,
)
_CHOSEN = re.compile(r"(?i)based on|\bfrom\b|\bset\b|chose|specified|cent(?:re|er)|reflect|adjusted|\bown\b")
_DEFAULT = re.compile(
    r"""(?<!non-) \bdefault\b (?= ["']? (?:\ [\w'-]+){0,3}?\ \(?(?:prior|Bayes|BF|Cauchy|setting|scale|width|t.test) )
    | (?:JASP|software|package)(?:'s)?\ defaults?\b | \bJZS\b | Zellner""",
    re.VERBOSE | re.IGNORECASE,
)
_REJECTED_DEFAULT = re.compile(r"(?i)(?:instead of|rather than|in place of|not use) (?:\w+ ){0,2}(?:default|JZS)[^,]*")
_CHANGED = re.compile(r"(?i)\b(?:changed|narrowe|widened|halved|doubled|modif|altered|too wide|depart|deviat(?!ion))")
_NAMED_SCALE = re.compile(r"(?i)(?:\b(?=\S+ (?:Cauchy|JZS|prior))|rscale\W+)(medium|wide|ultra-?wide)\b")
_NAMED_SCALES = {"medium": "sqrt(2)/2", "wide": "1", "ultrawide": "sqrt(2)"}
_PLACED = re.compile(
    r"(?i)\b(?:location|cent(?:re|er)e?d|shifted|mean of)\b(?! (?:on|at|around) (?:the null|no effect))"
)
_STANDARDISED = re.compile(r"(?i)effect[- ]size|standardi[sz]ed|δ|delta|Cohen|\bd\b")
_RAW_UNITS = re.compile(r"(?i)\braw\b|unstandardi[sz]ed|Dienes|\d ?(?:ms|s|points?|mm ?Hg|kg|units?)\b")
_GAP = "|"  # stands where a statistic or a Bayes factor was


@dataclass
class Stated:
    """What one sentence says of priors. Each set holds the kinds of statistic that it bears on."""

    priors: list[Prior] = field(default_factory=list)
    unread: set[str] = field(default_factory=set)  # it describes a prior that was not understood in full
    informed: set[str] = field(default_factory=set)  # it calls a prior informed, which may be described elsewhere
    vague: set[str] = field(default_factory=set)  # it speaks of a prior, without saying which


def stated_in(sentence: Sentence) -> Stated:
    if _ON_BAYES.search(sentence.words) or ("rior" in sentence.words and _PRIOR.search(sentence.words)):
        return _Reader(sentence).read()
    return Stated()


class _Reader:
    def __init__(self, sentence: Sentence) -> None:
        own_kinds = {match["kind"] for match in sentence.statistics if sentence.is_result} & TEST_OF.keys()
        self.kinds = own_kinds or sentence.subjects
        self.text = _REJECTED_DEFAULT.sub("", _without_results(sentence))
        self.default = _DEFAULT.search(self.text)
        self.stated = Stated()

    def read(self) -> Stated:
        text, stated = self.text, self.stated
        named = list(families.FAMILY.finditer(text))
        starts = [*(family.start() for family in named), len(text)]
        for family, end in zip(named, starts[1:], strict=True):
            self._family(family.lastgroup or "", text[family.end() : end].partition(_GAP)[0])
        self._bare_scales(text[: starts[0]])
        self._named_scales()
        if self.default:
            self._default(text[self.default.end() :].partition(_GAP)[0])
        if not stated.priors and _SPECIFIED.search(text):
            stated.unread |= self.kinds
        is_vague = _PRIOR.search(text) and not stated.priors and not named
        if _INFORMED.search(text) or (is_vague and _CHOSEN.search(text) and not ROBUSTNESS.search(text)):
            stated.informed |= self.kinds
        elif is_vague:
            stated.vague |= self.kinds
        return stated

    def _family(self, family: str, words: str) -> None:
        """`words` follow the family's name. A prior counts as read only if it accounts for every number in them."""
        kind = "r" if family in ("beta", "uniform") else "t"
        if kind not in self.kinds:
            self.stated.unread |= self.kinds
        elif family == "uniform":
            self.stated.priors.append(DEFAULT["r"])
            if self.kinds != {"r"} and not NAMES_TEST["r"].search(self.text):
                self.stated.unread |= self.kinds
        else:
            options = list(families.parameters(family, words))
            priors = [prior for values in options if (prior := families.prior(family, values))]
            self.stated.priors += priors
            is_default = self.default and family in ("cauchy", "beta") and set(priors) <= set(USUAL[kind])
            used = (value for values in options for value in values.values())
            is_complete = priors and not families.stray_numbers(words, used)
            if not is_default and (not is_complete or self._is_uncertain(family, options)):
                self.stated.unread.add(kind)

    def _is_uncertain(self, family: str, options: list[families.Parameters]) -> bool:
        """Whether the prior may lie elsewhere, or on another quantity, than was read."""
        if family == "beta":
            is_lopsided = any(values.get("a") != values.get("b") for values in options)
            return is_lopsided and "stretched" not in self.text.lower()
        has_location = any("location" in values for values in options) or "zero-cent" in self.text
        if _RAW_UNITS.search(self.text) or (_PLACED.search(self.text) and not has_location):
            return True
        return family == "normal" and not _STANDARDISED.search(self.text)

    def _bare_scales(self, words: str) -> None:
        """Scales of the test's own prior, as in "a prior width of 1"."""
        for match in families.KEYWORDS["scale"].finditer(words):
            is_a_range = re.match(r" ?(?:to|-) ?\d| ?\(\D", words[match.end() :])  # as of a rating scale
            kind = "r" if re.match("κ|kappa", match[0]) or self.kinds == {"r"} else "t"
            if is_a_range or kind not in self.kinds or re.match(r"(?i)SD|standard|σ", match[0]):
                continue
            priors = [
                families.scaled(kind, scale) for scale in filter(families.is_positive, families.numbers(match[1]))
            ]
            self.stated.priors += priors
            if not set(priors) <= set(USUAL[kind]):  # it may be meant for the other test too
                self.stated.vague |= self.kinds - {kind}

    def _named_scales(self) -> None:
        if "t" in self.kinds:
            names = (name.lower().replace("-", "") for name in _NAMED_SCALE.findall(self.text))
            self.stated.priors += [Prior.scaled("t", _NAMED_SCALES[name]) for name in names]

    def _default(self, words: str) -> None:
        """`words` follow "default". The sentence may be saying how the default was changed."""
        priors = self.stated.priors
        described = {prior.kind for prior in priors if prior in USUAL[prior.kind]}
        priors += [prior for prior in SOFTWARE_DEFAULTS if prior.kind in self.kinds - described]
        used = ["0.5", *(value for prior in priors for _, value in prior.values)]  # 0.5 is ANOVA's default
        if _CHANGED.search(self.text) or any("." in number for number in families.stray_numbers(words, used)):
            self.stated.unread |= self.kinds


def _without_results(sentence: Sentence) -> str:
    """The numbers of a statistic or a Bayes factor are not a prior's."""
    text = sentence.text
    for match in sentence.factors:
        text = text.replace(match[0], f"BF {_GAP}")
    for match in sentence.statistics if sentence.factors else ():
        text = text.replace(match[0], _GAP)
    return " ".join(text.split())
