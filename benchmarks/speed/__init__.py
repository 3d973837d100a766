"""Time and growth, beside a peer or a baseline in the same run."""
