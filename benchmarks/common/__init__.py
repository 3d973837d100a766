"""Data sets, peers and timing that the benchmarks share."""
