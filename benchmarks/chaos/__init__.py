"""Real processes against a faulty server, killed as they work. Run it with `make chaos`."""
