"""Recurring posts. A series only makes ordinary drafts."""
