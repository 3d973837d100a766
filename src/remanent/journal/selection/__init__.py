"""Which of a session's statements become lines of the journal."""
