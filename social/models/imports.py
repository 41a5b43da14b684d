from django.db import models


class ColumnMapping(models.Model):
    """What the user last chose for a plan with these column names."""

    signature = models.CharField(max_length=64, unique=True)
    columns = models.JSONField()
