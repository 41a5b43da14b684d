"""Reading from X, and what is remembered of it."""
