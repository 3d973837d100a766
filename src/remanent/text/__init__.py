"""Words, sentences, passages, dates and tokens."""
