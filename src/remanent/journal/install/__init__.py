"""Set up a coding agent's hooks and tools, and check them."""
