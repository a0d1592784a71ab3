"""One document tree, written as terminal text, LaTeX, HTML or Markdown; and plots."""
