"""Our copies of files, and their uploads to X."""
