"""Accounts: finding, identifying, connecting and pausing them."""
