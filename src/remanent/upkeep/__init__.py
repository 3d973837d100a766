"""Background work: vectors, segments, expiry and erasure."""
