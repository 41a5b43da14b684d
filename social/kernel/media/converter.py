"""Runs PyAV in a child process. No other process loads it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from social.contract.errors import Code, MediaTooLarge, PostdeskError
from social.contract.media import VideoLimits, Watcher, megabytes
from social.contract.scratch import write_scratch_file
from social.kernel import isolated
from social.kernel.media.recipe import Recipe

T = TypeVar("T")

# Address space, of which libraries and threads reserve much more than they use.
MEMORY_MB = 3072
BASE_SECONDS = 300
SECONDS_PER_SECOND = 40
# Well within the day after which a scratch folder counts as abandoned.
MOST_SECONDS = 12 * 3600

_REASONS = {
    isolated.Cause.TIME: "it took too long",
    isolated.Cause.CRASH: f"it needed over {MEMORY_MB // 1024} GB of memory, or crashed the converter",
}


def measure(path: Path) -> tuple[float, float, bool]:
    """A WebM or Matroska file's seconds and frames a second, and whether its tags name a location."""
    return _run(_measure, path, seconds=BASE_SECONDS)


@contextmanager
def converted(
    source: Path, scratch: Path, recipe: Recipe, limits: VideoLimits, watch: Watcher
) -> Iterator[tuple[Path, list[str]]]:
    """A new MP4 in `scratch`, and notes on what the recipe did not foresee. Any failure removes the file."""
    target = write_scratch_file([], scratch)

    def check_size() -> None:
        if target.stat().st_size > limits.max_bytes:
            raise MediaTooLarge(
                f"Once converted, this video is over the limit of {megabytes(limits.max_bytes)}. Shorten it."
            )

    def hear(share: float) -> None:
        check_size()
        watch(share)

    seconds = min(BASE_SECONDS + SECONDS_PER_SECOND * recipe.seconds, MOST_SECONDS)
    try:
        watch(0)
        notes = _run(_convert, source, target, recipe, seconds=seconds, progress=hear)
        check_size()
        yield target, notes
    except BaseException:
        target.unlink(missing_ok=True)
        raise


def not_converted(reason: str) -> PostdeskError:
    return PostdeskError(
        Code.MEDIA_UPLOAD_ERROR,
        f"This video could not be converted: {reason}. Export it as MP4, with H.264 video and AAC sound.",
    )


def _run(
    function: Callable[..., T], *arguments: object, seconds: float, progress: Watcher | None = None
) -> T:
    try:
        return isolated.run(function, *arguments, seconds=seconds, megabytes=MEMORY_MB, progress=progress)
    except isolated.Failed as failure:
        raise not_converted(_REASONS.get(failure.cause, str(failure))) from failure


def _measure(path: Path) -> tuple[float, float, bool]:
    from social.kernel.media import transcoding

    return transcoding.measure(path)


def _convert(source: Path, target: Path, recipe: Recipe, progress: Watcher) -> list[str]:
    from social.kernel.media import transcoding

    return transcoding.convert(source, target, recipe, progress)
