"""One module a group of tools. Each exports `TOOLS`, and the registry finds it."""
