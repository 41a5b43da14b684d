"""Reports: how published posts did, and where the money went."""
