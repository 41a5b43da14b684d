"""Signing in to the admin without its form."""

from django.contrib.auth.models import User
from django.test import Client


def client_of(user, client=None):
    """A new client, or the one given, signed in as a user or a staff actor."""
    client = client or Client()
    client.force_login(User.objects.get(pk=user.id))
    return client
