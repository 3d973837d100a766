"""Background jobs: the workers, and the handlers that embed, evict, write segments and scrub."""
