"""Ranking, and packing hits into a prompt."""
