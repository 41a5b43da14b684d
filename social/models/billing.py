from django.db import models

from social.models.accounts import Account


class BilledItem(models.Model):
    """Something that an account has paid to read on one UTC day. X charges for it once that day."""

    account = models.ForeignKey(Account, models.CASCADE, db_index=False, related_name="+")
    day = models.DateField()
    key = models.CharField(max_length=64)  # its kind and its id

    class Meta:
        constraints = [models.UniqueConstraint(fields=["account", "day", "key"], name="one_charge_a_day")]
