"""Erasure: one policy table says what each cause takes with it; `plan` works that out, and `apply` writes it."""
