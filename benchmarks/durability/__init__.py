"""What survives crashes."""
