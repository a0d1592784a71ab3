"""One variable at a time: continuity, derivatives, limits and extremes, and proofs that rest on them."""
