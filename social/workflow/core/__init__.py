"""What every verb stands on: actors, the audit log, alerts, locks, the database, pauses and links."""
