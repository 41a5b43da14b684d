"""The floor: a one-tool server on the same MCP SDK."""

from mcp.server.mcpserver import MCPServer

server = MCPServer("floor")


@server.tool()
def echo(text: str) -> str:
    return text


if __name__ == "__main__":
    server.run()
