import mpmath as mp
import pytest
import sympy

import symbayes as sb
from symbayes.model.reader import Reader
from symbayes.numeric.digits import digits
from symbayes.syntax import parse_one


@pytest.mark.parametrize(
    "formula",
    [
        "betainc(200, 5, 1/2)", "betainc(700, 650.5, 0.52)", "gammaq(5000, 5300)", "gammap(3.5, 1e-9)", "tcdf(7, -300)", "tcdf(1e6, 0.3)",
        "Phi(-150)", "hyp1f1(40, 90, -700)", "hyp2f1(4000, 1, 7, 0.2)", "hyp2f1(1, 1, 2, 0.9999)", "hyperu(30.5, -4, 0.01)",
        "besselk(-40.5, 3)", "pcfd(-5.5, 3)", "pcfd(-30, -4)", "voigt(30, 1, 1e-6)", "nctratio(-3, 12, 5)", "hyp3f2(1, 5.5, 4, 3.5, 12, 1)",
    ],
)  # fmt: skip
def test_special_functions_against_mpmath(formula):
    expr = Reader().expression(parse_one(formula))
    with mp.workdps(60):
        wanted = expr.func.reference(*(mp.mpf(arg.p) / arg.q for arg in expr.args))
        assert abs(mp.mpf(digits(expr, {}, 25).value) / wanted - 1) < 1e-24


def test_any_magnitude():
    factor = sb.Model("k ~ Binomial(n, theta)").bayes_factor("theta = 1/2", "theta ~ Beta(1, 1)")
    result = factor.evaluate(n=10**8, k=0, digits=12)
    with mp.workdps(40):
        assert result.value == mp.nstr((10**8 + 1) / mp.mpf(2) ** 10**8, 12, strip_zeros=False)
    assert result.exact is None and result.certified


def test_exact_values_and_ties():
    result = (
        sb.Model("k ~ Binomial(4, theta)")
        .bayes_factor("theta = 1/2", "theta ~ Discrete({0: 1/2, 1: 1/2})")
        .evaluate(k=4, digits=2)
    )
    assert (result.value, result.exact, result.inverse) == ("0.13", sympy.Rational(1, 8), "8.0")


def test_a_value_of_one_claims_no_digit_of_its_logarithm():
    result = sb.Model("x ~ Normal(mu, 1)", "mu ~ Cauchy(0, 1)").bayes_factor("mu > 0").evaluate(x=0, digits=5)
    assert result.value == "1.0000" and float(result.log_value) == 0
