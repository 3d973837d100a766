"""Facts: find the statements in what people say, and keep track of which still hold."""
