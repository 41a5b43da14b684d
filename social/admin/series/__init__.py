"""The pages for recurring posts."""
