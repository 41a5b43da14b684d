"""Every tool, resource and prompt there is. The tool list, the manifest and capabilities come from here."""

import pkgutil
from collections import Counter
from collections.abc import Collection, Iterable
from functools import cache
from importlib import import_module
from typing import TypeVar

from django.core.exceptions import ImproperlyConfigured

from mcp_bridge import draft_view, prompts, resources, tools
from mcp_bridge.tool import Prompt, Resource, Tool
from social.contract.actors import Profile
from social.contract.toolsets import CORE, DESK, DESK_TOOLS, DRAFTS, TOOLSETS

Offer = TypeVar("Offer", Tool, Resource, Prompt)


@cache
def all_tools() -> tuple[Tool, ...]:
    modules = sorted(module.name for module in pkgutil.iter_modules(tools.__path__))
    return ordered(tool for name in modules for tool in import_module(f"{tools.__name__}.{name}").TOOLS)


def ordered(found: Iterable[Tool]) -> tuple[Tool, ...]:
    """By toolset, then as declared, so that a client's cached prompt stays valid."""
    listed = sorted(found, key=lambda tool: (CORE, *TOOLSETS).index(tool.toolset))
    if twice := [name for name, count in Counter(tool.name for tool in listed).items() if count > 1]:
        raise ImproperlyConfigured(f"Two tools are called {twice[0]}. Rename one.")
    return tuple(listed)


@cache
def tools_by_name() -> dict[str, Tool]:
    return {tool.name: tool for tool in all_tools()}


def all_resources() -> tuple[Resource, ...]:
    return (*resources.RESOURCES, *draft_view.RESOURCES)


def all_prompts() -> tuple[Prompt, ...]:
    return tuple(prompts.PROMPTS)


def allowed(offers: Iterable[Offer], profile: Profile, toolsets: Collection[str]) -> tuple[Offer, ...]:
    profiles = {lower for lower in Profile if lower.rights <= profile.rights}
    chosen = {CORE, *toolsets}
    return tuple(offer for offer in offers if offer.profile in profiles and chosen & toolsets_of(offer))


def toolsets_of(offer: Offer) -> set[str]:
    """`desk` has some of the tools of `drafts`, and all its prompts and resources."""
    on_desk = offer.name in DESK_TOOLS if isinstance(offer, Tool) else offer.toolset == DRAFTS
    return {offer.toolset, DESK} if on_desk else {offer.toolset}
