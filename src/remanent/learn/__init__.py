"""Knowledge derived from episodes."""
