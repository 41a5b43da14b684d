from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.fake_x import FakeX, Gate
from tests.support.processes import PATIENCE, Installation, wait_for

PROCESSES = 8

CONNECT = """
from social.contract.auth import Grant
from social.workflow.gateway import tokens
account = Account.objects.create(auth_mode="oauth2_user_context", x_user_id={user.id!r})
tokens.store(account, Grant({grant.access_token!r}, {grant.refresh_token!r}, -60, {grant.scopes!r}))
"""
# Each process marks that it has read the expired token, and X holds its answer until all have.
READ = """
import os, pathlib
from social.contract.actors import system
from social.workflow.accounts import identity
from social.workflow.gateway import vault
unseal = vault.unseal
vault.unseal = lambda text: pathlib.Path(f"met-{os.getpid()}").touch() or unseal(text)
print(identity.read_user(system("tests"), Account.objects.get()).username)
"""


@pytest.mark.slow
@pytest.mark.both_databases
def test_eight_processes_that_meet_an_expired_token_make_one_refresh():
    with FakeX() as x:
        settings = {"TWITTER_CLIENT_ID": x.client_id, "TWITTER_CLIENT_SECRET": x.client_secret}
        with Installation(POSTDESK_X_API_URL=x.url, POSTDESK_X_TIMEOUT=PATIENCE, **settings) as desk:
            desk.python(CONNECT.format(user=x.user, grant=x.grant()))
            x.expire_tokens()
            gate = Gate()
            x.fail("POST", "/2/oauth2/token", gate)
            with ThreadPoolExecutor(PROCESSES) as pool:
                names = pool.map(desk.python, [READ] * PROCESSES)
                try:
                    wait_for(lambda: len(list(desk.folder.glob("met-*"))) == PROCESSES, "every process")
                finally:
                    gate.release()
                assert list(names) == [x.user.username] * PROCESSES
            assert [request.status for request in x.calls("POST", "/2/oauth2/token")] == [200]
            assert [request.status for request in x.calls("GET", "/2/users/me")] == [200] * PROCESSES
