"""The one way to X: keys, tokens, limits, the breaker, retries and charges."""
