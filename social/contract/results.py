"""What results are counted in, and over how long."""

METRICS = ("impressions", "likes", "reposts", "replies")
# X gives these only to a post's author, and only for 30 days.
CLICKS = ("link_clicks", "profile_clicks")
GROUPINGS = ("account", "network", "tag", "author")
DEFAULT_DAYS = 30
MAX_DAYS = 90
