"""What `topictree mcp` serves. Only this package needs the extra `mcp`."""
