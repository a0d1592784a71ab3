"""Likelihood times prior over a set, in closed form where a kernel is recognised."""
