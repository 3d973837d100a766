"""What is recalled, learned and handed over, on frozen data."""
