"""What a caller can do right now, told from the database alone."""
