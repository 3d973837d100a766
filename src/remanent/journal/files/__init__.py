"""A journal's Markdown files: reading, writing and condensing them."""
