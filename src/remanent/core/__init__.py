"""An open store, one space of it as a caller sees it, the checks on what is written, and grants."""
