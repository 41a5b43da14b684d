from dataclasses import replace

import pytest

from social.contract.content import Content, Media, MediaKind, PartContent, Poll
from social.contract.policy import Action, Effect
from social.kernel.policy import Proposal, Rule, actions_of, decide, posts_named_by, texts_of

POST = Proposal(frozenset({Action.POST}), account_id=1, agent_id=7, hour=12, texts=("Hello",))


def doing(action, **facts):
    return replace(POST, actions=frozenset({action}), **facts)


@pytest.mark.parametrize(
    ("proposal", "effect"),
    [
        (POST, Effect.ALLOW),
        (replace(POST, foreign_posts=("5",)), Effect.REVIEW),
        (doing(Action.BOOKMARK), Effect.ALLOW),
        (doing(Action.DELETE, deletes_own_work=True), Effect.ALLOW),
        (doing(Action.DELETE), Effect.REVIEW),
        (doing(Action.MUTE), Effect.REVIEW),
    ],
)
def test_standard_mode(proposal, effect):
    assert decide(proposal, []).effect is effect


@pytest.mark.parametrize(
    "proposal",
    [
        replace(POST, review_all=True),
        replace(POST, agent_always_reviewed=True),
        replace(POST, turned_down=True),
        replace(POST, sensitive="It is marked sensitive."),
        doing(Action.RAW),
        doing(Action.BOOKMARK, review_all=True),
    ],
)
def test_no_rule_lifts_a_firm_reason_to_wait_but_one_can_deny(proposal):
    assert decide(proposal, [Rule("anything goes", Effect.ALLOW)]).effect is Effect.REVIEW
    assert decide(proposal, [Rule("never", Effect.DENY)]).effect is Effect.DENY


def test_the_first_matching_rule_decides_and_is_named():
    rules = [
        Rule("theirs", Effect.DENY, agent_id=8),
        Rule("replies", Effect.ALLOW),
        Rule("rest", Effect.DENY),
    ]
    verdict = decide(replace(POST, foreign_posts=("5",)), rules)
    assert (verdict.effect, verdict.reason) == (Effect.ALLOW, "A rule allows this (rule: replies)")


@pytest.mark.parametrize(
    ("conditions", "matching", "other"),
    [
        ({"action": "reply"}, {"actions": frozenset({Action.POST, Action.REPLY})}, {}),
        ({"account_id": 2}, {"account_id": 2}, {}),
        ({"agent_id": 7}, {}, {"agent_id": None}),
        ({"words": ("price cut",)}, {"texts": ("A PRICE CUT!",)}, {"texts": ("price cutters",)}),
        ({"domains": ("example.com",)}, {"texts": ("Blog.Example.com/a",)}, {"texts": ("notexample.com",)}),
        (
            {"domains": ("https://www.example.com/",)},
            {"texts": ("example.com",)},
            {"texts": ("example.org",)},
        ),
        ({"domains": ("*",)}, {"texts": ("see example.org",)}, {}),
        ({"mentions": ("@Rival",)}, {"texts": ("hi @rival",)}, {"texts": ("hi @rivals",)}),
        ({"mentions": ("*",)}, {"texts": ("hi @a",)}, {"texts": ("a@example.com",)}),
        ({"from_hour": 22, "until_hour": 6}, {"hour": 5}, {"hour": 6}),
        ({"from_hour": 22, "until_hour": 6}, {"hour": 22}, {"hour": 21}),
        ({"from_hour": 9, "until_hour": 17}, {"hour": 9}, {"hour": 17}),
        ({"from_hour": 18}, {"hour": 23}, {"hour": 0}),
    ],
)
def test_each_condition_matches_and_its_lookalike_does_not(conditions, matching, other):
    rules = [Rule("no", Effect.DENY, **conditions)]
    assert decide(replace(POST, **matching), rules).effect is Effect.DENY
    assert decide(replace(POST, **other), rules).effect is Effect.ALLOW


def test_rules_see_every_word_and_every_post_that_content_names():
    parts = (
        PartContent("a x.com/someone/status/3", poll=Poll(("b", "c"))),
        PartContent("d", media=(Media("0" * 64, MediaKind.IMAGE, "e"),)),
    )
    content = Content(parts, reply_to="1", quote_of="2")
    assert texts_of(content) == ("a x.com/someone/status/3", "b", "c", "d", "e")
    assert posts_named_by(content) == ["1", "2", "3"]
    assert actions_of(content) == {Action.POST, Action.REPLY, Action.QUOTE}
