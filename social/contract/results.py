"""What results are counted in, and over how long."""

METRICS = ("impressions", "likes", "reposts", "replies")
DEFAULT_DAYS = 30
MAX_DAYS = 90
