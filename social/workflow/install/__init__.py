"""Setting an installation up, checking it and backing it up."""
