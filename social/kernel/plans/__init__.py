"""Reads a content plan from a CSV, TSV or xlsx file, as people really save them."""
