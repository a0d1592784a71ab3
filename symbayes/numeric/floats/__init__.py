"""The logarithm of a formula in floats, as generated straight-line code with a running bound on its error.

The code holds generated names only. It returns NaN wherever a condition fails or the bound is too
large, and the caller then turns to a surer method. The same source runs on scalars and on arrays.
"""
