"""Writing and editing a draft."""
