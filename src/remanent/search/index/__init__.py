"""The per-space search index, a cache of the database."""
