"""Search: the index, and the ranking on top of it. `pipeline.py` shows every stage."""
