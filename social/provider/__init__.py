"""Backends that posts go to. One method makes one request: waiting and retrying are the workflow's."""
