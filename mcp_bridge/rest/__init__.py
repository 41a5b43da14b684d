"""The tools over plain HTTP, for scripts."""
