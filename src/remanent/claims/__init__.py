"""Read statements as claims: whose attribute has which value, and whether that is a change. English only."""
