"""What the console and the MCP server can do to targets: read their records, fix them, add them and edit them."""
