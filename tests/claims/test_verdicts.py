"""Claims whose truth is known from the mathematics, each true one beside a near miss."""

import pytest

import symbayes as sb

BINOMIAL, NORMAL, POISSON = "k ~ Binomial(n, theta)", "x ~ Normal(mu, 1)", "k ~ Poisson(lambda)"
THREE = ("f(theta)", "theta ~ Discrete({1: p1, 2: p2, 3: p3})")
FIVE = ("f(theta)", "theta ~ Discrete({1: p1, 2: p2, 3: p3, 4: p4, 5: p5})")
EIGHT = ("f(theta)", "theta ~ Discrete({" + ", ".join(f"{i}: p{i}" for i in range(1, 9)) + "})")
T, F = "proved", "refuted"

# verdict, claim, then as needed: likelihood, prior, assumptions, values
CLAIMS = [
    (T, "x^2 + y^2 >= 2*x*y"), (F, "x^2 + y^2 > 2*x*y"), (T, "x^2 - x + 1 > 0"), (T, "x^4 - 3*x + 3 > 0"), (F, "x^4 - 3*x + 2 > 0"),
    (T, "a^2 + b^2 + c^2 >= a*b + b*c + c*a"), (T, "a^3 + b^3 + c^3 >= 3*a*b*c", None, None, "a > 0; b > 0; c > 0"),
    (T, "p*(1 - p) <= 1/4"), (F, "p*(1 - p) < 1/4"), (F, "(x - 1/3)^2 + (y - 2/7)^2 > 1e-30"), (F, "x < 1e40 or x > 1e40 + 1"),
    (F, "x^2 != 2"), (T, "x/x = 1"), (F, "1/x < oo"), (T, "sqrt(x)^2 = x"), (F, "sqrt(x^2) = x"), (T, "sqrt(x^2) = abs(x)"),
    (T, "sqrt(a*b) <= (a + b)/2", None, None, "a >= 0; b >= 0"), (T, "abs(x + y) <= abs(x) + abs(y)"), (F, "abs(x + y) = abs(x) + abs(y)"),
    (T, "min(a, b) + max(a, b) = a + b"), (F, "x^y > 0"), (F, "log(x*y) = log(abs(x)) + log(abs(y)) + 1"), (T, "log(x*y) = log(x) + log(y)"),
    (F, "log(x^2) = 2*log(abs(x)) + 1e-50"), (T, "exp(x) >= 1 + x"), (F, "exp(x) > 1 + x"), (T, "exp(a + b) = exp(a)*exp(b)"),
    (T, "exp(x) > 1 + x + x^2/2", None, None, "x > 0"), (F, "exp(x) >= 1 + x + x^2/2"), (T, "log(1 + x) >= x - x^2/2", None, None, "x >= 0"),
    (T, "-exp(1)*p*log(p) <= 1", None, None, "0 < p < 1"), (T, "-exp(1)*p*log(p) > p", None, None, "0 < p < 1/3"), (F, "-exp(1)*p*log(p) < 0.9999", None, None, "0 < p < 1"),
    (T, "1 - Phi(x) < exp(-x^2/2)/(x*sqrt(2*pi))", None, None, "x > 0"), (T, "Phi(x) + Phi(-x) = 1"), (T, "erf(x) + erfc(x) = 1"),
    (T, "x*exp(-x) < 0.37"), (F, "x*exp(-x) < 0.36"), (T, "cos(x) + x > 0.9", None, None, "0 <= x <= 3"), (F, "log(x) < 200"),
    (T, "gamma(x + 1) = x*gamma(x)", None, None, "x > 0"), (T, "beta(a + 1, b) = beta(a, b)*a/(a + b)"), (F, "beta(a + 1, b) = beta(a, b)*b/(a + b)"),
    (T, "betainc(a, b, x) + betainc(b, a, 1 - x) = 1"), (T, "gamma(1/2) = sqrt(pi)"), (T, "log(8) = 3*log(2)"), (F, "exp(pi) < pi^exp(1)"),
    (T, "gamma(2*x) = 2^(2*x - 1)*gamma(x)*gamma(x + 1/2)/sqrt(pi)", None, None, "x > 0"),
    (T, "integral(x^2, x, 0, 1) = 1/3"), (T, "sum(j, j, 1, 10) = 55"), (T, "2^(10^6) > 10^301029"), (T, "6.125 ≈ 6.12 and 6.125 ≈ 6.13"), (F, "16.304 ≈ 16.31"),
    (T, "124999 ≈ 1.2e5"), (F, "f(x) = f(y)"), (T, "x = y implies f(x) = f(y)"), (T, "x in A and x in B implies x in A"), (F, "x in A implies y in A"),
    (T, "limit((1 + a/n)^n, n, oo) = exp(a)", None, None, "a > 0; n > 0"), (T, "limit(sin(x)/x, x, 0) = 1"), (T, "increasing(x^3, x)"), (F, "increasing(x^2, x)"),
    (T, "not increasing(x^2, x)"), (F, "decreasing(1/x, x)"), (T, "a > 0 implies increasing(exp(a*x), x)"), (F, "increasing(exp(a*x), x)"),
    (T, "sup(x*(1 - x), x) = 1/4"), (T, "inf(x + 1/x, x) = 2", None, None, "x > 0"), (T, "sup(x, x) = oo"),
    (T, "BF(theta = 2) > BF(theta != 1) or f(3) >= min(f(1), f(2))", *THREE),
    (F, "f(3) <= min(f(1), f(2)) implies BF(theta = 2) > BF(theta != 1)", *THREE),
    (F, "BF(theta = 1) < 1e30", *THREE, "f(2) > 0"), (F, "posterior(theta = 1) != 1/7", *THREE),
    (T, "BF(theta = 1) > 1 iff posterior(theta = 1) > prior(theta = 1)", *THREE),
    (T, "max(f(3), f(4)) < min(f(1), f(2), f(5)) implies BF(theta in {1, 2}) > BF(theta != 5)", *FIVE),
    (F, "f(3) < min(f(1), f(2), f(5)) implies BF(theta in {1, 2}) > BF(theta != 5)", *FIVE),
    (T, "max(f(4), f(5), f(6)) < min(f(1), f(2), f(3), f(7), f(8)) implies BF(theta <= 3) > BF(theta <= 6)", *EIGHT),
    (F, "max(f(4), f(5), f(6)) < min(f(1), f(2), f(3), f(7)) implies BF(theta <= 3) > BF(theta <= 6)", *EIGHT),
    (T, "0 < f(4) < f(5) < f(6) < f(1) < f(2) < f(3) < f(7) < f(8) implies BF(theta <= 3) > BF(theta <= 6)", *EIGHT),
    (T, "posterior(theta <= 3) <= posterior(theta <= 6)", *EIGHT), (T, "min(f(1), f(2), f(3)) <= predictive(theta <= 3) <= max(f(1), f(2), f(3))", *EIGHT),
    (T, "posterior_odds(theta <= 3) = prior_odds(theta <= 3)*BF(theta <= 3)", *EIGHT),
    (T, "BF(theta = 1/2) > BF(theta < 1)", BINOMIAL, "theta ~ Discrete({1: p1, 1/2: p2, 0: p3})", "n >= 1; k = n"),
    (T, "BF(theta = 1/2) > BF(theta < 1)", "n ~ Binomial(n0, theta)", "theta ~ Discrete({1: p1, 1/2: p2, 0: p3})", "n0 >= 1", "n = n0"),
    (T, "BF(theta = 1/2, theta = 1/4) >= 16/81", BINOMIAL, None, None, "n = 4"), (F, "BF(theta = 1/2, theta = 1/4) > 16/81", BINOMIAL, None, None, "n = 4"),
    (T, "BF(lambda = 2) > BF(lambda in {2, 9})", POISSON, "lambda ~ Discrete({1: p1, 2: p2, 9: p3})", None, "k = 2"),
    (F, "BF(lambda = 2) > BF(lambda in {2, 3})", POISSON, "lambda ~ Discrete({1: p1, 2: p2, 3: p3})", None, "k = 3"),
    (T, "posterior(theta > 0.6) <= posterior(theta > 0.5)", BINOMIAL, "theta ~ Beta(a, b)"), (F, "posterior(theta > 0.5) <= posterior(theta > 0.6)", BINOMIAL, "theta ~ Beta(a, b)"),
    (T, "posterior(theta > s) <= posterior(theta > t)", BINOMIAL, "theta ~ Beta(a, b)", "s > t"), (F, "posterior(theta > s) > 0", BINOMIAL, "theta ~ Beta(a, b)"),
    (T, "posterior_mean(theta) = (a + k)/(a + b + n)", BINOMIAL, "theta ~ Beta(a, b)"), (T, "predictive(theta ~ Beta(1, 1)) = 1/(n + 1)", BINOMIAL),
    (T, "posterior(theta > t) + posterior(theta <= t) = 1", BINOMIAL, "theta ~ Beta(a, b)", "0 < t < 1"),
    (T, "posterior_odds(theta > t) = prior_odds(theta > t)*BF(theta > t)", BINOMIAL, "theta ~ Beta(a, b)"),
    (T, "BF(theta != t) = predictive(theta ~ Beta(a, b))/predictive(theta = t)", BINOMIAL, "theta ~ Beta(a, b)", "0 < t < 1"),
    (T, "increasing(BF(theta = 0.7, theta = 0.5), k)", BINOMIAL), (F, "increasing(BF(theta ~ Beta(1, 1), theta = 0.5), k)", BINOMIAL),
    (T, "increasing(posterior_mean(theta), k)", BINOMIAL, "theta ~ Beta(a, b)"), (T, "limit(BF(theta ~ Beta(a, a), theta = 1/2), a, oo) = 1", BINOMIAL),
    (T, "sup(BF(theta ~ Any(), theta = 1/2)) = 2^20*0.7^14*0.3^6", BINOMIAL, None, None, "n = 20, k = 14"),
    (T, "sup(BF(theta ~ Beta(a, a), theta = 1/2), a) < 2", BINOMIAL, None, None, "n = 20, k = 14"),
    (T, "sup(BF(theta ~ Symmetric(1/2), theta = 1/2)) < 2.6", BINOMIAL, None, None, "n = 20, k = 14"),
    (T, "BF(theta ~ SymmetricUnimodal(1/2), theta = 1/2) < 2.6", BINOMIAL, None, None, "n = 20, k = 14"),
    (T, "LR(theta = t) <= 1", BINOMIAL, None, "0 < k < n; 0 < t < 1"), (T, "LR(theta <= 0.3) <= LR(theta <= 0.5)", BINOMIAL),
    (T, "p_value(theta = 1/2) = 2*(1 + 10 + 45)/1024", BINOMIAL, None, None, "n = 10, k = 8"),
    (T, "BF(lambda ~ Gamma(a, b), lambda = l) = b^a*gamma(a + k)*exp(l)/(gamma(a)*(b + 1)^(a + k)*l^k)", POISSON, None, "l > 0"),
    (F, "BF(lambda ~ Gamma(a, b), lambda = l) = b^a*gamma(a + k)*exp(l)/(gamma(a)*(b + 1)^k*l^k)", POISSON, None, "l > 0"),
    (T, "limit(BF(lambda = 1, lambda ~ Gamma(a, b)), b, 0) = oo", POISSON), (T, "sup(BF(lambda ~ Any(), lambda = 1)) = k^k*exp(1 - k)", POISSON, None, "k >= 1"),
    (T, "p_value(lambda <= 1) = 1 - 5/(2*exp(1))", POISSON, None, None, "k = 3"), (T, "decreasing(p_value(lambda = 1, lambda = 2), k)", POISSON),
    (T, "sup(BF(lambda ~ Exponential(b), lambda = 1), b) = exp(1)*27*6/256", POISSON, None, None, "k = 3"),
    (T, "decreasing(p_value(theta = 0.5, theta = 0.7), k)", BINOMIAL), (T, "increasing(p_value(theta <= t), t)", BINOMIAL, None, "0 < t < 1", "n = 10, k = 7"),
    (T, "decreasing(p_value(lambda = a, lambda = b), k) and decreasing(BF(lambda = a, lambda = b), k)", POISSON, None, "0 < a < b"),
    (T, "decreasing(p_value(theta = a, theta = b), k) and decreasing(BF(theta = a, theta = b), k)", BINOMIAL, None, "0 < a < b < 1"),
    (T, "increasing(p_value(r = a, r = b), x) and increasing(BF(r = a, r = b), x)", "x ~ Exponential(r)", None, "0 < a < b"),
    (T, "AIC(l2 = l1) - AIC(l2 != l1) = -2*log(LR(l2 = l1, l2 != l1)) - 2", "k1 ~ Poisson(l1); k2 ~ Poisson(l2)", None, "k1 > 0; k2 > 0"),
    (F, "gamma(x) > 0"), (T, "gamma(x + 1) = x*gamma(x)"), (F, "prior(mu > 0) = 1/2", NORMAL, "mu ~ Symmetric(0)"), (T, "prior(mu > 0) <= 1/2", NORMAL, "mu ~ Symmetric(0)"),
    (F, "posterior(mu = 0) = 0", NORMAL, "mu ~ SymmetricUnimodal(0)", None, "x = 1"), (F, "BF(mu ~ SymmetricUnimodal(0), mu = 0) < 1", NORMAL, None, None, "x = 0.5"),
    (T, "inf(posterior(mu = 0)) = 1/(1 + exp(2))", NORMAL, "mu ~ Mixture({0: 1/2, Any(): 1/2})", None, "x = 2"), (T, "limit(BF(mu ~ Cauchy(0, r), mu = 0), r, oo) = 0", NORMAL),
    (T, "sup(BF(r ~ Any(), r = 1)) = exp(x - 1)/x", "x ~ Exponential(r)", None, "x > 0"), (T, "integral((1 - exp(-x))/x^(3/2), x, 0, oo) ≈ 3.5449"),
    (T, "predictive(tau = 0) = 1/sqrt(4*pi)", "y ~ Normal(m, 1)", "m ~ Normal(mu, tau); mu ~ Normal(0, 1); tau ~ Exponential(1)", None, "y = 0"),
    (T, "LR(r = 1) = x*exp(1 - x)", "x ~ Exponential(r)", None, "x > 0"), (T, "p_value(r >= 1) = exp(-x)", "x ~ Exponential(r)"),
    (T, "decreasing(BF(r = 2, r = 1), x)", "x ~ Exponential(r)"), (T, "AIC(r = 1) - AIC(r != 1) = 2*x - 2*log(x) - 4", "x ~ Exponential(r)", None, "x > 0"),
    (T, "posterior_mean(r) = (a + n)/(b + sum(x))", "x[1..n] ~ Exponential(r)", "r ~ Gamma(a, b)"), (F, "posterior_mean(r) = (a + 1)/(b + sum(x))", "x[1..n] ~ Exponential(r)", "r ~ Gamma(a, b)"),
    (T, "BF(mu = 0, mu ~ Normal(0, tau)) >= exp(-x^2/2)", NORMAL), (T, "BF(mu > 0) = Phi(x/sqrt(2))/Phi(-x/sqrt(2))", NORMAL, "mu ~ Normal(0, 1)"),
    (T, "increasing(BF(mu > 0), x)", NORMAL, "mu ~ Normal(0, tau)"), (T, "limit(BF(mu ~ Normal(0, tau), mu = 0), tau, 0) = 1", NORMAL),
    (F, "decreasing(BF(mu ~ Normal(0, tau), mu = 0), tau)", NORMAL), (T, "decreasing(BF(mu ~ Normal(0, tau), mu = 0), tau)", NORMAL, None, "abs(x) < 1"),
    (T, "sup(BF(mu ~ Normal(0, tau), mu = 0), tau) = 1", NORMAL, None, "abs(x) <= 1"), (T, "BF(mu ~ Any(), mu = 0) <= exp(x^2/2)", NORMAL),
    (F, "BF(mu ~ Any(), mu = 0) < exp(x^2/2)", NORMAL), (T, "inf(BF(mu ~ Any(), mu = 0)) = 0", NORMAL, None, None, "x = 2"),
    (T, "sup(BF(mu ~ Symmetric(0), mu = 0)) ≈ 1.00", NORMAL, None, None, "x = 0.5"), (F, "BF(mu ~ SymmetricUnimodal(0), mu = 0) < 2.44", NORMAL, None, None, "x = 1.96"),
    (T, "sup(BF(abs(mu) < 1)) = oo", NORMAL, "mu ~ Any()", None, "x = 0"), (T, "inf(BF(abs(mu) < 1)) = 1", NORMAL, "mu ~ Any()", None, "x = 0"),
    (F, "BF(abs(mu) > 0.5) < 2.6", NORMAL, "mu ~ SymmetricUnimodal(0)", None, "x = 1.96"),
    (T, "p_value(mu = 0) = 2*Phi(-abs(x))", NORMAL), (T, "-2*log(LR(mu = 0)) = x^2", NORMAL), (T, "posterior(mu < 0) = p_value(mu <= 0)", NORMAL, "mu ~ Normal(0, 1)", None, "x = 0"),
    (T, "LR(p1 < p2) = LR(p2 = p1)", "k1 ~ Binomial(10, p1); k2 ~ Binomial(10, p2)", None, None, "k1 = 7, k2 = 4"),
    (T, "LR(mu = 0) = (1 - sum(x)^2/(n*sum(x^2)))^(n/2)", "x[1..n] ~ Normal(mu, s)", "s ~ Density(1/s, 0, oo)", None, "x = [1, 2, 6]"),
    (T, "BF(mu ~ Normal(0, 1), mu = 0) ≈ 3.2", NORMAL, None, None, "x ≈ 2.5"), (F, "BF(mu ~ Normal(0, 1), mu = 0) ≈ 3.7", NORMAL, None, None, "x ≈ 2.5"),
    (T, 'BF(theta ~ Beta(a, b), theta = 1/2) = latex("\\frac{2^n B(a+k, b+n-k)}{B(a,b)}")', BINOMIAL),
]  # fmt: skip


@pytest.mark.parametrize("case", CLAIMS, ids=[case[1] for case in CLAIMS])
def test_verdict(case):
    expected, claim, likelihood, prior, assume, at = (*case, None, None, None, None)[:6]
    verdict = sb.Model(likelihood, prior, assume=assume, at=at).prove(claim)
    assert verdict.verdict == expected, verdict.reason
    assert expected in str(verdict)
