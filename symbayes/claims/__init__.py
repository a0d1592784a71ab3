"""Claims: their quantities resolved, their domains recorded, and their verdicts.

A claim as a proposition:  statement, scope, extended, quantities, rounding
Bound symbols:             bounds, limits, monotone
Classes of priors:         classes, class_means, class_bounds
Verdicts:                  decide, instances, verdict
Other questions:           coherence and its blocks, decisions
"""
