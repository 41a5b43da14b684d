"""Letting MCP clients in through OAuth. Only these modules load django-oauth-toolkit."""
