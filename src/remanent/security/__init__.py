"""Keys, encryption, the hash chain, masking, and the check for prompt injection."""
