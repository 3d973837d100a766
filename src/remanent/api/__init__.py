"""The operations: each checks its arguments and delegates. Every way in derives from their table."""
