"""The database, which is the truth: records, log, jobs, vectors and segments."""
