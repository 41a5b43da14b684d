"""A package that arrives only as another's dependency can vanish with that one's next release."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.processes import ROOT

SOURCE = ["config", "social", "mcp_bridge"]
DEVELOPMENT = ["tests", "benchmarks"]
# Only this file may import the s3 extra, which need not be installed here.
S3_MODULE = "config/s3.py"


def names(requirements):
    return {canonicalize_name(Requirement(each).name) for each in requirements}


def listed_in(file):
    return names(line for line in (ROOT / file).read_text().splitlines() if line[:1].isalnum())


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


@pytest.mark.parametrize(
    ("folders", "files"),
    [(SOURCE, ["requirements.txt"]), (DEVELOPMENT, ["requirements.txt", "requirements-dev.txt"])],
    ids=["source", "development"],
)
def test_every_imported_package_is_declared(folders, files):
    declared = set().union(*map(listed_in, files))
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    with_s3 = declared | names(project["optional-dependencies"]["s3"])
    providers = {"storages": ["django-storages"], **packages_distributions()}
    ours = {*SOURCE, *folders}
    undeclared = {
        f"{path.relative_to(ROOT)} imports {module}"
        for folder in folders
        for path in (ROOT / folder).rglob("*.py")
        for module in set(imported_by(path)) - sys.stdlib_module_names - ours
        if not names(providers.get(module, [module])) & (with_s3 if path == ROOT / S3_MODULE else declared)
    }
    assert undeclared == set(), f"Add these packages to {files[-1]}."
