import os
import subprocess
import sys

import pytest

# In a process of its own, as this one has loaded the pages long ago.
SCRIPT = """
import sys, django
django.setup()
print([name for name in sys.modules if name.startswith("social.admin")])

from social.admin import load_pages
from social.admin.site import site
load_pages()
print("review/" in [str(each.pattern) for each in site.urls[0]])
"""


@pytest.mark.slow
def test_pages_load_only_when_a_urlconf_asks_as_that_of_0_1_0_does(request):
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT],
        cwd=request.config.rootpath,
        env=os.environ | {"DJANGO_SETTINGS_MODULE": "tests.settings"},
        capture_output=True,
        text=True,
        check=True,
    )
    assert done.stdout.splitlines() == ["[]", "True"]
    assert "DeprecationWarning" in done.stderr
