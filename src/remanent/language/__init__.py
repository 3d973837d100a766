"""What text means without a model: words, passages, dates."""
