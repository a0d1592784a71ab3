"""What users state: expressions, distributions, likelihoods, priors and hypotheses."""
