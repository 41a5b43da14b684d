from unittest import mock

from social.workflow.media.progress import Progress, Stage


def test_reports_are_throttled_and_always_rise():
    told = []
    progress = Progress(lambda percent, words: told.append(percent))

    with mock.patch("social.workflow.media.progress.time") as time:
        for step in range(100):
            time.monotonic.return_value = step / 8
            progress.tell(Stage.DOWNLOADING, step, None)
        progress.tell(Stage.UPLOADING, 1, 2)

    assert (len(told), told[-1]) == (26, 55)
    assert told == sorted(set(told))
