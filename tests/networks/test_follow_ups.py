from tests.support.drafts import fresh, submitted
from tests.support.follow_ups import follow, two_workers


def test_follow_ups_likes_and_reposts_work_on_every_network(clock, stage, agent):
    parent = submitted(agent, stage.account, "First", repost_after_minutes=2)
    plain, liked = follow(agent, parent, "Plain", 1), follow(agent, parent, "Liked", 1, min_likes=10_000_000)
    two_workers(clock, 3)
    assert (fresh(plain).state, parent.reposts.get().state) == ("published", "done")
    assert (fresh(liked).state, fresh(liked).likes_seen is None) == ("cancelled", False)
