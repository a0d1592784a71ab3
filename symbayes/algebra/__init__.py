"""Signs of expressions under assumptions. The files here are the quick algebra that derivations use too."""
