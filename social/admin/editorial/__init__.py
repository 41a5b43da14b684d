"""The editors' pages: home, drafts, review, requests and the audit log."""
