"""Keeps the names of release 0.1.0 working where they have moved, with a `DeprecationWarning`.

`social/__init__.py` adds a finder to Python's import system, so no file has to stay at an old path.
"""

import sys
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

# Old path: new path. A path that begins with a dot is inside `social.workflow`. The row of a module holds
# for every name in it that has no row of its own.
MOVED = {
    ".accounts.checking": ".manage.connection_check",
    ".accounts.connecting": ".manage.connecting",
    ".accounts.consent": ".manage.consent",
    ".accounts.environment": ".gateway.environment",
    ".accounts.lookup:presume": ".accounts.lookup:find_or_unidentified",
    ".accounts.oauth_app": ".gateway.providers",
    ".accounts.oauth_app:app": ".gateway.providers:oauth_app",
    ".accounts.oauth_app:client": ".gateway.providers:oauth_client",
    ".accounts.own_data": ".reads.queries",
    ".accounts.pauses": ".manage.pausing",
    ".accounts.pauses:Cause": ".core.pauses:Cause",
    ".accounts.pauses:pause": ".delivery.holds:pause",
    ".accounts.pauses:refuse_if_paused": ".core.pauses:refuse_if_paused",
    ".accounts.problems": ".capabilities.problems",
    ".accounts.tokens": ".gateway.tokens",
    ".accounts.vault": ".gateway.vault",
    ".actors": ".core.actors",
    ".addresses": ".core.addresses",
    ".agents": ".accounts.agents",
    ".alert_trial:channels": ".core.alert_delivery:channels",
    ".alert_trial:send": ".manage.configuration:send_test_alert",
    ".alerts": ".core.alerts",
    ".audit": ".core.audit",
    ".audit:record_error": ".core.audit:record_refusal",
    ".audit:recording_errors": ".core.audit:recording_refusals",
    ".audit_reading": ".manage.audit_entries",
    ".authorship": ".core.authorship",
    ".changes.building": ".action_requests.building",
    ".changes.deleting": ".action_requests.deleting",
    ".changes.describing": ".action_requests.describing",
    ".changes.moves": ".action_requests.moves",
    ".changes.performing": ".action_requests.performing",
    ".changes.requesting": ".action_requests.requesting",
    ".checkup": ".install.doctor",
    ".configuration": ".manage.configuration",
    ".database": ".core.database",
    ".delivery.limits": ".drafts.room",
    ".drafts.clock_face": "social.contract.times",
    ".drafts.clock_face:readings": "social.contract.times:repeated_moments",
    ".drafts.outlook": ".drafts.forecasts",
    ".drafts.outlook:of": ".drafts.forecasts:while_composing",
    ".drafts.previews": ".drafts.forecasts",
    ".drafts.previews:Preview": ".drafts.forecasts:DryRun",
    ".drafts.previews:preview": ".drafts.forecasts:dry_run",
    ".drafts.previews:split": ".drafts.display:split",
    ".drafts.writing:checked": ".drafts.preflight:checked",
    ".examples": ".install.examples",
    ".gateway.signing": ".gateway.providers",
    ".imports.checking": ".imports.preview",
    ".imports.waiting": ".imports.uploaded_files",
    ".imports.waiting:progress_of": ".core.shared_progress:progress_of",
    ".imports.waiting:sharing_progress": ".core.shared_progress:sharing_progress",
    ".installation": ".install.installation",
    ".journal": ".core.journal",
    ".live_check": ".install.live_check",
    ".locks": ".core.locks",
    ".media.ledger:standing": ".media.ledger:detailed_status",
    ".media.plan": ".media.limits",
    ".offers": ".manage.offers",
    ".reading": ".reads.queries",
    ".reading:forget_old_posts": ".reads.seen_posts:forget_old_posts",
    ".recovery.archive": ".install.backups",
    ".recovery.quarantine": ".restore.quarantine",
    ".results:refresh_due": ".results.fetching:refresh_due",
    ".seeding": ".install.installation",
    ".spend": ".gateway.spend",
    ".spend_report": ".results.spend_report",
    ".targets": ".reads.seen_posts",
    ".worker.alert_delivery": ".core.alert_delivery",
    ".worker.health": ".core.heartbeat",
    ".worker.health:beat": ".worker.tasks:write_heartbeat",
    # An attribute of a class is given by a function of the instance.
    "social.contract.actors:Actor.aside": "social.moved:_aside",
    "social.contract.errors:PostdeskError.audited": "social.moved:_audited",
}


def _aside(actor: Any) -> Callable[[], Any]:
    return lambda: replace(actor, tool="")


def _audited(error: Any) -> bool:
    """An error no longer says whether it is on record."""
    return False


def _in_full(path: str) -> str:
    return f"social.workflow{path}" if path.startswith(".") else path


_PATHS = {_in_full(old): _in_full(new) for old, new in MOVED.items()}
_MODULES = {old.partition(":")[0] for old in _PATHS}
_PACKAGES = {"social.workflow.changes", "social.workflow.recovery"}


def _new_path(module: str, name: str) -> str:
    follows_module = module in _PATHS and not name.startswith("__")
    return _PATHS.get(f"{module}:{name}", f"{_PATHS[module]}:{name}" if follows_module else "")


def _public_names(module: str) -> list[str]:
    """For `import *`."""
    own = {*vars(sys.modules[module]), *vars(resolve_name(_PATHS.get(module, module)))}
    listed = {old.partition(":")[2] for old in _PATHS if old.startswith(f"{module}:")}
    return sorted(name for name in own | listed if name.isidentifier() and not name.startswith("_"))


def _module_getattr(module: str) -> Callable[[str], Any]:
    def moved(name: str) -> Any:
        if name == "__all__":
            return _public_names(module)
        if not (new := _new_path(module, name)):
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        found = resolve_name(new)
        advice = f"{module}.{name} has moved to {new.replace(':', '.')}. The stable interface is social.api."
        warnings.warn(advice, DeprecationWarning, stacklevel=2)
        return found

    return moved


class _OldModule(ModuleType):
    """Passes on what is set, so that a mock under the old path still takes effect.

    Such a name is not the old module's own, so a mock undoes itself by deleting it. That undoes the last set.
    """

    _replaced: dict[str, list[Any]] = {}  # by new path

    def __setattr__(self, name: str, value: Any) -> None:
        home, _, new_name = (new := _new_path(self.__name__, name)).partition(":")
        if home:
            if hasattr(resolve_name(home), new_name):
                self._replaced.setdefault(new, []).append(resolve_name(new))
            setattr(resolve_name(home), new_name, value)
        else:
            super().__setattr__(name, value)

    def __delattr__(self, name: str) -> None:
        home, _, new_name = (new := _new_path(self.__name__, name)).partition(":")
        if earlier := self._replaced.get(new):
            setattr(resolve_name(home), new_name, earlier.pop())
        elif home:
            delattr(resolve_name(home), new_name)
        else:
            super().__delattr__(name)


class _Attribute:
    """Not a property, so that a program can still set it."""

    def __init__(self, old: str) -> None:
        self.old = old

    def __get__(self, instance: object, owner: type) -> Any:
        if instance is None:
            return self
        warnings.warn(f"{self.old} is no longer used by Postdesk.", DeprecationWarning, stacklevel=2)
        return resolve_name(_PATHS[self.old])(instance)


class _Loader(Loader):
    """Runs the module's own file, if it still has one, and then adds the names that it lost."""

    def __init__(self, source: Loader | None) -> None:
        self.source = source

    def exec_module(self, module: ModuleType) -> None:
        if self.source and module.__spec__:
            module.__spec__.loader = module.__loader__ = self.source  # tracebacks ask it for the source
            self.source.exec_module(module)
        module.__class__ = _OldModule
        vars(module)["__getattr__"] = _module_getattr(module.__name__)
        for old in _PATHS:
            home, _, name = old.partition(":")
            if home == module.__name__ and "." in name:
                owner, attribute = name.split(".")
                setattr(getattr(module, owner), attribute, _Attribute(old))


class _Finder(MetaPathFinder):
    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if fullname not in _MODULES and fullname not in _PACKAGES:
            return None
        spec = PathFinder.find_spec(fullname, path)
        if spec is None or spec.origin is None:  # a folder that holds only old bytecode has no origin
            return ModuleSpec(fullname, _Loader(None), is_package=fullname in _PACKAGES)
        spec.loader = _Loader(spec.loader)
        return spec


def install() -> None:
    sys.meta_path.insert(0, _Finder())
