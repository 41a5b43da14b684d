"""One request to a network: what is checked before it, and what is learned from its answer."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.utils import timezone

from social.contract.actors import system
from social.contract.auth import AuthMode, BearerToken, OAuth1Keys
from social.contract.endpoints import SEARCH, Endpoint
from social.contract.faults import OUTAGE_FAULTS, Fault, ProviderError
from social.contract.records import AnswerHeaders, Window
from social.models import Account
from social.provider.protocols import Provider
from social.workflow.core import pauses, turns
from social.workflow.core.locks import after
from social.workflow.gateway import access, breaker, clock, environment, providers, rate_windows, tokens
from social.workflow.gateway.networks import Observer, connector

log = logging.getLogger(__name__)

_STORED = (AuthMode.OAUTH2, AuthMode.TOKEN)
_PAUSES = {
    Fault.NO_CREDITS: pauses.Cause.BILLING,
    Fault.SPEND_CAP: pauses.Cause.BILLING,
    Fault.LOCKED: pauses.Cause.LOCKED,
    Fault.UNAUTHORIZED: pauses.Cause.CREDENTIALS,
}
# How long to wait if X names no reset, in units of POSTDESK_RETRY_SECONDS.
_LIMITED = {Fault.RATE_LIMITED: 30, Fault.USAGE_CAPPED: 30, Fault.DAILY_LIMIT: 900}


class GuardedCall:
    """Lives as long as one call and its retries."""

    def __init__(self, account: Account, endpoint: Endpoint, *, essential: bool = False) -> None:
        access.require(account, endpoint)
        self.account = account
        self.endpoint = endpoint
        self.mode = access.mode_for(account, endpoint)
        # True after the first 401 with a stored token: the next `open` refreshes the token.
        self.worth_repeating = False
        self._breaker = breaker.Switch(account, endpoint, essential=essential)
        self._token = ""
        self._refused_token = ""
        self._newer_names = set(account.newer_names)

    @contextmanager
    def open(self) -> Iterator[Provider]:
        """An error on entering means that nothing was sent. The book-keeping comes after the body."""
        self.worth_repeating = False
        if self.mode is AuthMode.SANDBOX:
            yield providers.sandbox_provider(self.account)
            return
        rate_windows.check(self.account, self.endpoint.route)
        answers: list[AnswerHeaders] = []
        provider = self._provider(answers.append)
        self._asked_at = timezone.now()
        trial = self._breaker.admit()
        turns.step_aside()
        try:
            yield provider
        except ProviderError as failure:
            error = self._explain(failure)
            self._learn(answers, error, trial)
            raise error from None
        self._learn(answers, None, trial)

    def _provider(self, observe: Observer) -> Provider:
        if self.mode is AuthMode.TOKEN:
            self._token = tokens.access_token(self.account, refused=self._refused_token)
            return connector(self.account).provider(self.account, self._token, observe)
        return providers.x_provider(self._credentials(), observe, self._newer_names)

    def _credentials(self) -> OAuth1Keys | BearerToken:
        if self.mode is AuthMode.OAUTH1 and (keys := environment.keys()):
            return keys
        if self.mode is AuthMode.OAUTH2:
            self._token = tokens.access_token(self.account, refused=self._refused_token)
            return BearerToken(self._token)
        return BearerToken(settings.TWITTER_BEARER_TOKEN)

    def _explain(self, error: ProviderError) -> ProviderError:
        if error.fault in _LIMITED:
            step = settings.POSTDESK_RETRY_SECONDS
            reset = (
                max(error.retry_at, after(step)) if error.retry_at else after(step * _LIMITED[error.fault])
            )
            return rate_windows.limited_until(self.account, reset, error.message, error.fault)
        if error.fault is Fault.FORBIDDEN and self.mode is AuthMode.OAUTH2:
            error.message += (
                f" This call needs the scopes {', '.join(self.endpoint.scopes)}, which the account granted "
                "when it was connected. If they were withdrawn since, reconnect it."
            )
        return error

    def _learn(self, answers: list[AnswerHeaders], error: ProviderError | None, trial: bool) -> None:
        """A fault in here must not hide what X answered."""
        fault = error.fault if error else None
        try:
            if error:
                self._pause_if_needed(error)
            if fault in OUTAGE_FAULTS:
                self._breaker.count_failure(trial=trial)
            elif trial:
                self._breaker.close()
            windows = [window for answer in answers for window in answer.windows]
            if error and error.retry_at and fault in _LIMITED:
                windows.append(Window(rate_windows.REFUSED, 0, 0, error.retry_at))
            if windows:
                rate_windows.store(self.account, self.endpoint.route, windows)
            clock.learn(self.account, answers, self._asked_at)
            self._note_access_and_tier(answers[-1].access_level[:40] if answers else "", fault)
        except Exception:
            log.exception(
                "What %s said about %s could not be stored", self.account.net.label, self.endpoint.route
            )

    def _pause_if_needed(self, error: ProviderError) -> None:
        if error.fault is Fault.UNAUTHORIZED:
            if self.mode in _STORED and not self._refused_token:
                self._refused_token, self.worth_repeating = self._token, True
                return
            if self.mode not in _STORED and not self.endpoint.mutation:
                return  # X's outages also answer 401, and a refused read puts no post at risk
        if error.fault in _PAUSES and self.mode is not AuthMode.APP_ONLY:
            pause_for(self.account, error)

    def _note_access_and_tier(self, access_level: str, fault: Fault | None) -> None:
        learned: dict[str, object] = {}
        if self.mode is AuthMode.OAUTH1 and access_level not in ("", self.account.access_level):
            learned["access_level"] = access_level
        if self.endpoint.route == SEARCH.route and fault in (None, Fault.NOT_ENROLLED, *_LIMITED):
            learned["detected_tier"] = "Free" if fault is Fault.NOT_ENROLLED else "Pay-per-use"
            learned["tier_detected_at"] = timezone.now()
        if self._newer_names != set(self.account.newer_names):
            learned["newer_names"] = sorted(self._newer_names)
        if learned:
            Account.objects.filter(pk=self.account.pk).update(**learned)
            vars(self.account).update(learned)


def pause_for(account: Account, error: ProviderError) -> None:
    """Pauses the account if this is a fault that only its owner can mend."""
    if cause := _PAUSES.get(error.fault):
        pauses.set_flag(system(account.network), account.pk, cause, error.message)
