"""Text to a syntax tree that keeps positions and typed digits."""

from symbayes.syntax.parser import parse, parse_one
from symbayes.syntax.tree import Node

__all__ = ["Node", "parse", "parse_one"]
