"""Study files: their keys, and why a printed number is wrong."""
