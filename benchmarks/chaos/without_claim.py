"""`manage.py` with the claim taken out: it excludes nobody, and no attempt marks a part as taken."""

import django
from django.utils import timezone

from config.console import main

if __name__ == "__main__":
    django.setup()

    from social.models import Attempt
    from social.workflow.delivery import attempts, claims
    from social.workflow.drafts.moves import locked_draft

    claims.lease_end = attempts.lease_end = timezone.now
    claims.Claim.held = lambda claim: locked_draft(claim.draft.account_id, claim.draft.pk)
    Attempt._meta.get_field("outcome").default = Attempt.Outcome.NOT_POSTED
    main()
