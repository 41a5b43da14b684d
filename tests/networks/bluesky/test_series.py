from social.contract.errors import Code
from tests.support.bluesky.proxy import drop_before
from tests.support.drafts import later, refused
from tests.support.series import drafts_of, make_series


def test_occurrences_mention_whoever_was_looked_up_when_it_was_written(bluesky, agent, appview, proxy):
    handle, did = appview.stranger("ann")
    plan = {"rule": "FREQ=YEARLY", "start": later(days=1).isoformat()}
    proxy.fail("resolveHandle", drop_before, drop_before)
    with refused(Code.X_UNAVAILABLE, "could not be looked up"):
        make_series(agent, bluesky, f"Hello @{handle}", **plan)
    (draft,) = drafts_of(make_series(agent, bluesky, f"Hello @{handle}", **plan))
    assert (draft.state, draft.parts.get().mentions) == ("scheduled", [[handle, did]])
