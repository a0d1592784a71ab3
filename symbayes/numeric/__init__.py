"""Numbers from expressions: exact where that is cheap, in balls where digits must be certain, in floats for speed."""
