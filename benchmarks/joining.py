"""Lets a benchmark use the models and the workflow on a throwaway installation."""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor

import django


def join(desk):
    """Django is set up once in a process, so each installation needs `in_own_process`."""
    os.environ.clear()
    os.environ.update(desk.env, DJANGO_SETTINGS_MODULE="config.settings")
    django.setup()
    from social.workflow.install import installation

    installation.prepare()


def in_own_process(function, *arguments):
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def oauth_settings(x):
    """What an installation needs for accounts that `connected_accounts` makes."""
    return {
        "POSTDESK_X_API_URL": x.url,
        "TWITTER_CLIENT_ID": x.client_id,
        "TWITTER_CLIENT_SECRET": x.client_secret,
        "POSTDESK_DAILY_POST_LIMIT": 0,
        "POSTDESK_MONTHLY_BUDGET_USD": 0,
    }


def connected_accounts(x, number):
    from tests.support.oauth import connect

    return [connect(x, user=x.add_user(f"account{index}")) for index in range(number)]


def agent_tokens(desk, number):
    return desk.python(f"""
        from social.contract.actors import system
        from social.workflow.accounts import agents
        for number in range({number}):
            print(agents.issue_token(system("bench"), f"agent{{number}}"))
    """).split()
