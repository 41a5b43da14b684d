"""Bluesky as a backend, on plain requests. Import it late: requests is slow to load."""
