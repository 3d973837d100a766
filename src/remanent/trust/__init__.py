"""Keys, the signed log, and the masking of secrets."""
