"""Expressions as numbers: exactly, to certified digits, or quickly in floats."""
