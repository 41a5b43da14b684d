"""What every verb stands on: actors, the audit log, events, alerts, locks, the database, pauses and links."""
