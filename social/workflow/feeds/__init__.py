"""Feeds whose new items become ordinary drafts."""
