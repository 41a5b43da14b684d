"""Asks X which user an account or a set of keys is. Nothing is sent before that is known."""

from django.db import transaction
from django.utils import timezone

from social.contract.actors import Actor, system
from social.contract.auth import AuthMode
from social.contract.endpoints import ME
from social.contract.errors import Code, PostdeskError
from social.contract.faults import ProviderError
from social.contract.ids import MAX_HANDLE
from social.contract.networks import X
from social.contract.records import AnswerHeaders, User
from social.kernel.backoff import MAX_TRIES
from social.models import Account, Charge, KeyBinding
from social.workflow.accounts.creation import create_account
from social.workflow.core import audit, pauses
from social.workflow.core.locks import after, locked_account
from social.workflow.gateway import calls, environment, providers, spend

_ASK_AGAIN_SECONDS = 15
_ASK_AGAIN_IF_REFUSED_SECONDS = 900


def identify(actor: Actor, account: Account, *, tries: int = MAX_TRIES) -> str:
    """The account's user id. X is asked only the first time."""
    if not account.x_user_id:
        user = calls.call(actor, account, ME, lambda x: x.me(), tries=tries, essential=True, step=True)
        remember_user(account, user)
    return account.x_user_id


def read_user(actor: Actor, account: Account) -> User:
    """Asks X now, and notes a new handle or name."""
    user = calls.call(actor, account, ME, lambda x: x.me())
    remember_user(account, user)
    return user


def remember_user(account: Account, user: User) -> None:
    learned = {
        "x_user_id": user.id,
        "handle": user.username[:MAX_HANDLE],
        "name": user.name[:100],
        "subscription_type": user.subscription_type[:20],
    }
    if all(getattr(account, name) == value for name, value in learned.items()):
        return
    with locked_account(account.pk) as current:
        twin = Account.objects.filter(account.neighbours(), x_user_id=user.id).exclude(pk=account.pk).exists()
        if twin or current.x_user_id not in ("", user.id):
            raise PostdeskError(
                Code.NOT_CONFIGURED,
                f"{account.net.label} says that these credentials are @{user.username}'s, "
                "which is not this account. Use that account, and archive or reconnect this one.",
            )
        Account.objects.filter(pk=account.pk).update(**learned)
        audit.record(
            system(account.network), "identify", account, note=f"@{user.username}, user id {user.id}"
        )
    for name, value in learned.items():
        setattr(account, name, value)


def bind_new_keys(*, force: bool = False) -> None:
    """Keys never seen before: the same user keeps the account, and another user is another account."""
    keys = environment.keys()
    if keys is None or environment.bound_account_id():
        return
    binding, _ = environment.binding()
    if binding.account_id:
        return
    if binding.retry_at and binding.retry_at > timezone.now() and not force:
        raise PostdeskError(Code(binding.error_code), binding.error)
    headers: list[AnswerHeaders] = []
    try:
        user = providers.x_provider(keys, headers.append).me()
    except ProviderError as error:
        passing = error.code in (Code.X_UNAVAILABLE, Code.RATE_LIMITED)
        message = f"The new X keys could not be checked, so nothing is sent with them. {error.message}"
        KeyBinding.objects.filter(pk=binding.pk).update(
            error_code=error.code,
            error=message,
            retry_at=after(_ASK_AGAIN_SECONDS if passing else _ASK_AGAIN_IF_REFUSED_SECONDS),
        )
        raise PostdeskError(error.code, message, retryable=passing) from None
    _bind(binding.pk, user, headers[-1].access_level if headers else "")


@transaction.atomic
def _bind(binding_id: int, user: User, access_level: str) -> None:
    actor = system("set-up")
    binding = KeyBinding.objects.select_for_update().get(pk=binding_id)
    if binding.account_id:
        return
    never_asked = Account.objects.filter(x_user_id="", key_bindings__user_hint__in=["", user.id])
    account = (
        Account.objects.filter(network=X.name, x_user_id=user.id).first()
        or never_asked.first()
        or create_account(actor, AuthMode.OAUTH1)
    )
    remember_user(account, user)
    # Earlier keys that X never confirmed may be someone else's.
    account.key_bindings.exclude(user_hint=user.id).delete()
    binding.account, binding.user_hint, binding.error, binding.error_code = account, user.id, "", ""
    binding.save()
    cost = spend.prices()[ME.price or ""]
    Charge.objects.create(account=account, action=ME.name, usd=cost)
    audit.record(actor, "bind_keys", account, note=f"New keys belong to @{user.username}", cost=cost)
    if account.auth_mode != AuthMode.OAUTH2:
        Account.objects.filter(pk=account.pk).update(
            auth_mode=AuthMode.OAUTH1, access_level=access_level[:40]
        )
        pauses.clear_flag(actor, account.pk, only=pauses.Cause.CREDENTIALS)
