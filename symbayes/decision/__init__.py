"""Losses, decision rules and their risks."""
