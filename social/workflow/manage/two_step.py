"""Two-step sign-in: who owes a second step, checking codes, and turning it on and off."""

import math
import secrets
from base64 import b32decode, b32encode
from enum import Enum, auto
from urllib.parse import quote

from axes.models import AccessAttempt
from django.contrib.auth.models import User
from django.contrib.sessions.backends.base import SessionBase
from django.db import transaction
from django.utils import timezone
from django_otp import DEVICE_ID_SESSION_KEY
from django_otp.oath import TOTP

from social.contract.actors import Actor, Right
from social.contract.errors import Code, PostdeskError, forbidden, invalid
from social.models import Authenticator, TwoStepRequirement
from social.workflow.core import audit
from social.workflow.core.actors import staff_actor
from social.workflow.core.encryption import token_digest
from social.workflow.gateway import vault
from social.workflow.manage import sessions

RECOVERY_CODES = 10
_RECOVERY_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # none that is mistaken for another
_CODES_SHOWN_SECONDS = 600
# Held sealed in the session, so that no other session of the same user can see them.
_NEW_KEY, _NEW_CODES = "two_step_key", "two_step_codes"


class Step(Enum):
    CODE = auto()
    ENROL = auto()


def step_owed(user: User, session: SessionBase) -> Step | None:
    """What a session that has given its password must still do. Every way in asks this, on each request."""
    if device := authenticator_of(user):
        return None if session.get(DEVICE_ID_SESSION_KEY) == device.persistent_id else Step.CODE
    return Step.ENROL if is_required() else None


def authenticator_of(user: User) -> Authenticator | None:
    device: Authenticator | None = Authenticator.objects.filter(user=user).first()
    return device


def is_required() -> bool:
    return TwoStepRequirement.objects.exists()


def new_key(session: SessionBase) -> str:
    """In base 32. It stays the same until it is confirmed, so a reload does not spoil a scan."""
    if not (key := _unsealed(session.get(_NEW_KEY, ""))):
        key = b32encode(secrets.token_bytes(20)).decode()
        session[_NEW_KEY] = vault.seal(key)
    return key


def app_link(user: User, key: str) -> str:
    return f"otpauth://totp/Postdesk:{quote(user.get_username(), safe='')}?secret={key}&issuer=Postdesk"


@transaction.atomic
def turn_on(user: User, session: SessionBase, code: str) -> None:
    """`code` shows that the app has the session's new key. Other sessions then owe a code."""
    key = new_key(session)
    if (step := _step_of(_plain(code), key)) is None:
        raise invalid("That code is wrong. Type the one that the app shows now, and check the phone's clock.")
    device, created = Authenticator.objects.get_or_create(
        user=user, defaults={"sealed_key": vault.seal(key), "last_step": step}
    )
    if not created:
        raise invalid("Two-step sign-in was turned on meanwhile. Reload the page.")
    del session[_NEW_KEY]
    _issue_codes(device, session)
    audit.record(staff_actor(user), "turn_on_two_step", user, note=str(user))
    _admit(session, device)


def sign_in(user: User, session: SessionBase, code: str) -> None:
    device = _prove(user, code, "pass_two_step")
    audit.record(staff_actor(user), "pass_two_step", user, note=str(user))
    _admit(session, device)


def renew_codes(user: User, session: SessionBase, code: str) -> None:
    device = _prove(user, code, "renew_recovery_codes")
    with transaction.atomic():
        _issue_codes(device, session)
        audit.record(staff_actor(user), "renew_recovery_codes", user, note=str(user))


def new_codes(session: SessionBase) -> list[str]:
    """The recovery codes just made, until they are put away. They outlast a reload, but not for long."""
    sealed, until = session.get(_NEW_CODES, ("", 0))
    if timezone.now().timestamp() > until:
        put_codes_away(session)
        return []
    return _unsealed(sealed).split()


def put_codes_away(session: SessionBase) -> None:
    session.pop(_NEW_CODES, None)


def turn_off(user: User, session: SessionBase, code: str) -> None:
    if is_required():
        raise forbidden(
            "Two-step sign-in is required here. To change phones, ask an administrator to reset it."
        )
    _prove(user, code, "turn_off_two_step")
    with transaction.atomic():
        _remove(user, keep=session.session_key)
        audit.record(staff_actor(user), "turn_off_two_step", user, note=str(user))
    put_codes_away(session)


@transaction.atomic
def set_required(actor: Actor, required: bool) -> None:
    actor.require(Right.MANAGE)
    if required:
        changed = TwoStepRequirement.objects.get_or_create(pk=1)[1]
    else:
        changed = bool(TwoStepRequirement.objects.all().delete()[0])
    if changed:
        audit.record(actor, "require_two_step" if required else "stop_requiring_two_step")


@transaction.atomic
def reset(actor: Actor, user: User) -> None:
    """For someone who has lost both the app and the codes."""
    actor.require(Right.MANAGE)
    if actor.is_staff and actor.id == user.pk:
        raise forbidden("You cannot reset your own two-step sign-in. Ask another administrator to do it.")
    if authenticator_of(user):
        _remove(user)
        audit.record(actor, "reset_two_step", user, note=str(user))


@transaction.atomic
def recover(actor: Actor, user: User, password: str | None) -> list[str]:
    """Clears all that keeps the user from signing in, and says what that was. It grants no permission."""
    actor.require(Right.MANAGE)
    steps = {
        "two-step sign-in turned off": _remove(user),
        "failed sign-ins forgotten": AccessAttempt.objects.filter(username=user.username).delete()[0],
        "made active": not user.is_active,
        "staff status given back": not user.is_staff,
        "password replaced": password,
        "signed out everywhere": True,
    }
    user.is_active = user.is_staff = True
    if password:
        user.set_password(password)
    user.save(update_fields=["is_active", "is_staff", "password"])
    done = [step for step, applies in steps.items() if applies]
    audit.record(actor, "recover_user", user, note="; ".join([str(user), *done]))
    return done


def _remove(user: User, keep: str | None = None) -> bool:
    """Ends sessions too: one that was waiting for a code would otherwise be let in."""
    sessions.end_all(user, keep=keep)
    return bool(Authenticator.objects.filter(user=user).delete()[0])


def _admit(session: SessionBase, device: Authenticator) -> None:
    session.cycle_key()  # a copy of the cookie from before is worth nothing
    session[DEVICE_ID_SESSION_KEY] = device.persistent_id


def _prove(user: User, code: str, verb: str) -> Authenticator:
    """Uses up a code from the app, or a recovery code. Call it in no transaction, so a wrong one counts."""
    with transaction.atomic():
        device: Authenticator | None = Authenticator.objects.select_for_update().filter(user=user).first()
        if device is None:
            raise invalid("Two-step sign-in was turned off meanwhile. Reload the page.")
        allowed, lock = device.verify_is_allowed()
        if not allowed:
            seconds = math.ceil((lock["locked_until"] - timezone.now()).total_seconds())
            wait = f"{math.ceil(seconds / 60)} minutes" if seconds > 120 else f"{max(seconds, 2)} seconds"
            raise PostdeskError(Code.RATE_LIMITED, f"Too many wrong codes. Wait {wait}, then try again.")
        if _use(user, device, _plain(code)):
            device.throttle_reset()
            return device
        device.throttle_increment()
        error = invalid("That code is wrong, or has been used. Type the app's next code, or a recovery code.")
        audit.record_refusal(staff_actor(user), verb, error, user)
    raise error


def _use(user: User, device: Authenticator, code: str) -> bool:
    if token_digest(code) in device.recovery_hashes:
        device.recovery_hashes.remove(token_digest(code))
        note = f"{user}; {len(device.recovery_hashes)} left"
        audit.record(staff_actor(user), "use_recovery_code", user, note=note)
        return True
    if not (key := _unsealed(device.sealed_key)):
        message = "The encryption key has changed, so the app's codes cannot be checked. Use a recovery code."
        raise PostdeskError(Code.NOT_CONFIGURED, message)
    if (step := _step_of(code, key, after=device.last_step)) is None:
        return False
    device.last_step = step
    return True


def _step_of(code: str, key: str, after: int = -1) -> int | None:
    """The 30-second step that the code belongs to: this one, or one next to it."""
    totp = TOTP(b32decode(key))
    right = len(code) == 6 and code.isdecimal() and totp.verify(int(code), tolerance=1, min_t=after + 1)
    return int(totp.t()) if right else None


def _issue_codes(device: Authenticator, session: SessionBase) -> None:
    codes = [
        "-".join("".join(secrets.choice(_RECOVERY_LETTERS) for _ in range(4)) for _ in range(4))
        for _ in range(RECOVERY_CODES)
    ]
    device.recovery_hashes = [token_digest(_plain(code)) for code in codes]
    device.save(update_fields=["recovery_hashes"])
    session[_NEW_CODES] = (vault.seal(" ".join(codes)), timezone.now().timestamp() + _CODES_SHOWN_SECONDS)


def _plain(code: str) -> str:
    return "".join(filter(str.isalnum, code)).lower()


def _unsealed(sealed: str) -> str:
    """Empty if the encryption key that sealed it is gone."""
    try:
        return vault.unseal(sealed)
    except PostdeskError:
        return ""
