"""A content plan becomes drafts: all of its rows or none, and never the same row twice."""
