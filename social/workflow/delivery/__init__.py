"""A draft's life once it is due: claiming, sending and settling."""
