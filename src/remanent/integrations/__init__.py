"""Remanent in the shapes that agent frameworks ask for. Each module needs the extra of its name."""
