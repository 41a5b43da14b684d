"""The feed of events that agents read, and the webhooks that get the same events."""
