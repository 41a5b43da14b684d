"""Real processes against a faulty fake X, killed as they work. Run it with `make chaos`."""
