"""Claims: their quantities resolved, their domains recorded, and their verdicts."""
