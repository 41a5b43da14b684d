from django.contrib.auth.models import Group, Permission
from django.core.management import call_command

from social.models import Price


def holders(codename):
    return set(Group.objects.filter(permissions__codename=codename).values_list("name", flat=True))


def test_permissions_that_a_release_adds_reach_the_groups_they_are_meant_for(db):
    Permission.objects.filter(codename__in=["view_alert", "change_price", "change_user"]).delete()
    call_command("migrate", verbosity=0)
    assert holders("view_alert") == {"Reviewer", "Administrator"}
    assert holders("change_price") == holders("change_user") == {"Administrator"}


def test_what_staff_changed_outlives_a_migration(db):
    Permission.objects.get(codename="view_auditlog").group_set.clear()
    Price.objects.filter(item="post").update(usd=1)
    call_command("migrate", verbosity=0)
    assert (holders("view_auditlog"), Price.objects.get(item="post").usd) == (set(), 1)
