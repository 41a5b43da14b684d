"""The Python names that this release offers (docs/python.md), in the form that tests/test_moved.py reads."""

import inspect
import json
from dataclasses import is_dataclass
from importlib import import_module
from pkgutil import walk_packages

from social import api, contract, models

_CONTRACT = [each.name for each in walk_packages(contract.__path__, "social.contract.")]
_WHOLE_MODULES = ("social.provider.protocols", "mcp_bridge.tool", *_CONTRACT)


def as_json():
    offered = {f"social.api.{name}": _parameters(getattr(api, name)) for name in api.__all__}
    offered |= {f"social.models.{name}": None for name in models.__all__}
    for module in _WHOLE_MODULES:
        for name, value in vars(import_module(module)).items():
            if not name.startswith("_") and getattr(value, "__module__", "") == module:
                offered[f"{module}.{name}"] = _parameters(value)
    return json.dumps(offered, indent=1, sort_keys=True)


def _parameters(value):
    if not (inspect.isfunction(value) or (inspect.isclass(value) and is_dataclass(value))):
        return None
    words = []
    for each in inspect.signature(value).parameters.values():
        if each.kind is each.KEYWORD_ONLY and "*" not in words:
            words.append("*")
        if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            words.append(each.name if each.default is each.empty else f"{each.name}=")
    return " ".join(words)
