from social.contract.endpoints import POST_LOOKUP
from social.workflow.gateway import calls
from tests.support.drafts import fresh, submitted
from tests.support.follow_ups import follow, two_workers


def test_follow_ups_likes_and_reposts_work_on_every_network(clock, stage, agent):
    parent = submitted(agent, stage.account, "First", "Last", repost_after_minutes=2)
    plain, liked = follow(agent, parent, "Plain", 1), follow(agent, parent, "Liked", 1, min_likes=10_000_000)
    two_workers(clock, 3)
    assert (fresh(plain).state, parent.reposts.get().state) == ("published", "done")
    assert (fresh(liked).state, fresh(liked).likes_seen is None) == ("cancelled", False)
    post_id = plain.parts.get().tweet_id
    (post,) = calls.call(agent, fresh(stage.account), POST_LOOKUP, lambda net: net.post(post_id)).items
    assert post.reply_to == parent.parts.get(index=1).tweet_id
