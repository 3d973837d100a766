"""Read coding agents' transcripts as plain turns. Start from `reader.Reader`."""
