"""Changes on X other than posts, under the same rules."""
