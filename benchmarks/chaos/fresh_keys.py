"""`manage.py` with a sender that repeats an unanswered post under a fresh key, on Bluesky and Mastodon."""

import uuid
from dataclasses import replace
from datetime import UTC, datetime

import django

from config.console import main

if __name__ == "__main__":
    django.setup()

    from social.contract.faults import ProviderError
    from social.provider.bluesky import keys
    from social.provider.mastodon import MastodonProvider
    from social.workflow.delivery import keyed_sending

    create_post_once = MastodonProvider.create_post_once

    def send_to_bluesky(claim, provider, prepared):
        try:
            return provider.send_prepared(prepared)
        except ProviderError:
            key, base = keys.new_key(datetime.now(UTC)), provider.current_base()
            return provider.send_prepared(replace(prepared, key=key, base=base))

    def send_to_mastodon(provider, post, key):
        try:
            return create_post_once(provider, post, key)
        except ProviderError:
            return create_post_once(provider, post, str(uuid.uuid4()))

    keyed_sending.send, MastodonProvider.create_post_once = send_to_bluesky, send_to_mastodon
    main()
