"""A document as terminal text, LaTeX, HTML or Markdown. Each writer keeps a user's text from acting as markup."""
