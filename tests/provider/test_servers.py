import pytest

from social.contract.errors import PostdeskError
from social.provider.servers import origin


@pytest.mark.parametrize("typed", [" Example.Social ", "https://example.social/", "example.social:443"])
def test_an_address_has_one_spelling(typed):
    assert origin(typed) == "https://example.social"


@pytest.mark.parametrize("typed", ["", "ftp://a.social", "a:b@example.social", "a.social/path", "a b", "a:x"])
def test_what_is_no_address_is_refused(typed):
    with pytest.raises(PostdeskError, match="address"):
        origin(typed)
