"""The one way to X: signing in, limits, the breaker, retries and cost."""
