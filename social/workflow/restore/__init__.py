"""Makes a restored or copied database safe to send from."""
