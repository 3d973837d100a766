"""One memory for every app: HTTP, MCP, Walrus Memory's protocol, and a page to look inside."""
