import pytest

from tests.support.processes import Installation

STARTED = """
import sys
from django.db import connection
import mcp_bridge.management.commands.run_mcp, mcp_bridge.stdio
print("oauth2_provider_accesstoken" in connection.introspection.table_names())
print([name for name in ("oauth2_provider.models", "jwcrypto") if name in sys.modules])
"""


@pytest.mark.slow
def test_run_mcp_makes_the_toolkits_tables_and_later_starts_do_not_load_it():
    with Installation() as desk:
        desk.run("run_mcp")
        assert desk.python(STARTED).splitlines() == ["True", "[]"]
