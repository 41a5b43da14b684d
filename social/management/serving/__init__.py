"""The processes behind `serve` and `qcluster`."""
