"""Finding and identifying accounts, and the agents that may use them."""
