"""django-oauth-toolkit's own migrations, later ones included, and one of ours that squashes them."""

from oauth2_provider import migrations

__path__.extend(migrations.__path__)
