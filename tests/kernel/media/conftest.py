import hashlib

import pytest

from social.contract.errors import PostdeskError
from social.contract.media import VideoLimits
from social.kernel.media import inspect_media


@pytest.fixture
def inspect(tmp_path):
    """Inspect bytes under a misleading name, and check what must hold for any file."""
    path, scratch = tmp_path / "given.jpg", tmp_path / "scratch"
    scratch.mkdir()

    def run(data, limits=None, **options):
        path.write_bytes(data)
        before = set(scratch.iterdir())
        try:
            found = inspect_media(path, scratch, video_limits=limits or VideoLimits(), **options)
        except PostdeskError:
            assert set(scratch.iterdir()) == before
            raise
        sent = found.path.read_bytes()
        assert path.read_bytes() == data
        assert found.path == path if sent == data else found.path.parent == scratch
        assert (found.sha256, found.size) == (hashlib.sha256(sent).hexdigest(), len(sent))
        assert found.source_sha256 == hashlib.sha256(data).hexdigest()
        return found

    return run


@pytest.fixture
def refusal(inspect):
    def run(data, **options):
        with pytest.raises(PostdeskError) as caught:
            inspect(data, **options)
        return caught.value

    return run
