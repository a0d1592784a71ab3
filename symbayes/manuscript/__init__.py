"""Auditing a manuscript: its text, the results and methods that it states, and whether they agree."""
