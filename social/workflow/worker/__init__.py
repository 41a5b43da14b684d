"""What django-q2 runs, and how it finds due work."""
