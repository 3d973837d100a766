"""Bring memories in, and take them out."""
