"""The verbs. Every entry point calls these with a named actor and has no rules of its own."""
