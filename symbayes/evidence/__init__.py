"""The quantities that measure evidence: predictives, Bayes factors, posteriors, likelihood ratios and p-values."""
