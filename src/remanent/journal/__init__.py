"""A coding agent's memory between sessions: Markdown files in the repository, which the store only indexes."""
