"""Short ways to act on a throwaway `Installation`, each in a process of its own."""

from tests.support.processes import wait_for

_WORKFLOW = """
from social.contract.actors import system
from social.contract.content import Content
from social.workflow.drafts import review, writing
from social.workflow.manage import pausing
from tests.support.worker import work
actor = system("tests")
"""


def act(desk, *lines):
    """Runs the lines with `actor`, `work`, `Content`, `writing`, `review` and `pausing` at hand."""
    return desk.python(_WORKFLOW + "\n".join(lines))


def approving(text):
    """A line for `act`: a post that is due at once."""
    draft = f"writing.create(actor, Account.objects.get(), Content.of({text!r}))"
    return f"review.submit(actor, {draft}.pk)"


def refusal(desk, *arguments):
    """The one line with which the command must fail."""
    done = desk.run(*arguments, check=False)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1), done.stderr
    return done.stderr


def wait_for_posts(x, *texts):
    wait_for(lambda: [post.text for post in x.posts] == list(texts), f"X to have {texts}")
