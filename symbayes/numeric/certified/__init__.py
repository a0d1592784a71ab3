"""Ball arithmetic, with rigorous integrals and suprema.

Arithmetics that run a program:  balls with series, boxes, ranges, jets
Over a range:                    pieces, quadrature, search, and estimate where those give no bound
"""
