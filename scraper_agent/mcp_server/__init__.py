"""The MCP server of `scrape mcp`. Its tools call the functions behind the console."""
