"""One spelling for each name, however it was typed or pasted."""

import re
import unicodedata

GREEK = dict(
    zip(
        "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ",
        [
            "alpha",
            "beta",
            "gamma",
            "delta",
            "epsilon",
            "zeta",
            "eta",
            "theta",
            "iota",
            "kappa",
            "lambda",
            "mu",
            "nu",
            "xi",
            "pi",
            "rho",
            "sigma",
            "tau",
            "upsilon",
            "phi",
            "chi",
            "psi",
            "omega",
            "Gamma",
            "Delta",
            "Theta",
            "Lambda",
            "Xi",
            "Pi",
            "Sigma",
            "Phi",
            "Psi",
            "Omega",
        ],
        strict=True,
    )
)
_SPELLED = str.maketrans({**GREEK, "∞": "oo"})


def spell(name: str) -> str:
    """`θ₁` is `theta1`, and an italic `𝑛` is `n`."""
    return name if name.isascii() else unicodedata.normalize("NFKC", name).translate(_SPELLED)


def is_name(text: str) -> bool:
    return re.fullmatch(r"[^\W\d]\w*", text) is not None
