import io
from decimal import Decimal

import pytest
from django.core.management import CommandError, call_command

from social.contract.errors import Code, PostdeskError
from social.contract.prices import dollars
from social.contract.states import State
from social.models import Charge, Draft
from social.workflow.install import live_check
from tests.support.drafts import CREATE, TIMELINE, configure, refused, texts_on
from tests.support.fake_x import Drop, answers


@pytest.fixture
def check(settings, monkeypatch):
    settings.POSTDESK_SETTLE_SECONDS = 0.01

    def check(answer="yes\n"):
        monkeypatch.setattr("sys.stdin", io.StringIO(answer))
        call_command("live_check")

    return check


@pytest.mark.parametrize("review_mode", ["standard", "all"])
def test_it_posts_reads_back_and_deletes_within_its_estimate(x, account, check, capsys, review_mode):
    configure(account, review_mode=review_mode)
    check()
    first, second = x.posts
    assert (len(first.media_ids), second.reply_to, texts_on(x)) == (1, first.id, [])
    assert x.calls(*TIMELINE)
    assert Decimal("0.05") < sum(charge.usd for charge in Charge.objects.all()) <= live_check.cost()
    printed = capsys.readouterr().out
    assert printed.index(dollars(live_check.cost())) < printed.index("Type yes") < printed.index("passed")


@pytest.mark.parametrize("answer", ["no\n", "\n", ""])
def test_without_a_yes_it_calls_nothing(x, account, check, answer):
    with pytest.raises(CommandError, match="Nothing was sent"):
        check(answer)
    assert (x.requests, Draft.objects.count()) == ([], 0)


def test_a_refused_second_part_leaves_nothing_on_x_or_waiting(x, account, check):
    x.fail(*CREATE, answers.NOT_PERMITTED, after=1)
    with refused(Code.API_ERROR, "not posted whole"):
        check()
    assert (len(x.posts), texts_on(x), Draft.objects.get().state) == (1, [], State.CANCELLED)


def test_giving_up_on_a_waiting_thread_promises_no_later_try(x, account, check, settings):
    settings.POSTDESK_X_TIMEOUT = 1
    x.limit(*CREATE, remaining=0, reset_in=900)
    with pytest.raises(PostdeskError, match="not posted whole") as caught:
        check()
    assert "by itself" not in caught.value.message
    assert Draft.objects.get().state == State.CANCELLED


def test_a_post_whose_answer_was_lost_is_found_and_deleted_too(x, account, check):
    x.fail(*CREATE, Drop(stored=True))
    check()
    assert (len(x.posts), texts_on(x)) == (2, [])


def test_a_failed_read_still_deletes(x, account, check):
    x.fail(*TIMELINE, answers.UNAVAILABLE)
    with refused(Code.X_UNAVAILABLE):
        check()
    assert (len(x.posts), texts_on(x)) == (2, [])


def test_a_failed_delete_names_the_post_and_goes_on(x, account, check, capsys):
    x.fail("DELETE", "/2/tweets/{id}", answers.NOT_PERMITTED)
    with refused(Code.API_ERROR, "Deleting failed"):
        check()
    assert texts_on(x) == [x.posts[1].text]
    assert (
        f"Could not delete https://x.com/{account.handle}/status/{x.posts[1].id}" in capsys.readouterr().out
    )


def test_the_sandbox_does_not_pass_for_a_live_check(sandbox, check):
    with refused(Code.INVALID_INPUT, "real account"):
        check()
