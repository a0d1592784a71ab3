"""Signs of expressions under assumptions: searches that find certificates, and a checker that trusts none of them.

Quick algebra, for derivations too:  facts with structure and linear, rational, products, solve
A claim as polynomials:              normal, identities, lemmas, averages, encoding
Certificates:                        search, slack, solver, and the checker
Counterexamples:                     witness, local_search
One variable at a time:              continuity, derivatives, limits, calculus
Verdicts:                            prover, and analytic, which adds calculus to it
"""
