"""A draft's life among people: writing, the preflight, review and times."""
