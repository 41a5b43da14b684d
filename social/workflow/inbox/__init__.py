"""Mentions of the accounts: fetching them, and which still need an answer."""
