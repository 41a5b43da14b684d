"""Short ways to make a series and look at its drafts. The `clock` fixture starts on 2027-06-07 at noon."""

from social.workflow.series import editing


def make_series(actor, account, *texts, rule="FREQ=DAILY", start="2027-06-08T09:00", until=None, **options):
    plan = editing.Plan(texts or ("One", "Two"), rule, start, until)
    return editing.create(actor, account, plan, **{"submit": True} | options)


def drafts_of(series, **filters):
    return list(series.drafts.filter(**filters).order_by("scheduled_for", "pk"))


def states_of(series):
    return [draft.state for draft in drafts_of(series)]
