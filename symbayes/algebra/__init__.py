"""Signs of expressions under assumptions: searches that find certificates, and a checker that trusts none of them."""
