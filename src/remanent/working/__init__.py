"""Working memory: threads, core blocks, notes and state, and the client wrapper."""
