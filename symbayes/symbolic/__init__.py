"""Expressions: their functions, their logic, and their forms as text and LaTeX."""
