"""The desk. Each module registers its pages with `site` when `load_pages` imports it."""

import pkgutil
from importlib import import_module


def load_pages() -> None:
    for module in pkgutil.walk_packages(__path__, f"{__name__}."):
        import_module(module.name)
