"""A draft's life among people: writing, review and scheduling."""
