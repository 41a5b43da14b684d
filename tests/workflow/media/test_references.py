import pytest

from social.contract.auth import AuthMode
from social.contract.content import Content, Media, MediaKind, PartContent
from social.contract.errors import Code, PostdeskError
from social.models import MediaFile, MediaUpload
from social.workflow.accounts.creation import new_account
from social.workflow.drafts import writing
from social.workflow.media import upkeep, uploads
from social.workflow.media.references import resolve
from tests.support import media_files as files
from tests.support.media import stored


@pytest.fixture
def upload(clock, account, agent):
    def upload(seed=0):
        media = stored(account, files.png(seed), f"Chart {seed}")
        media_id = uploads.ready_id(agent, account, media, agent_id=None, wait=True, keep_alive=lambda: None)
        return Media(media.sha256, MediaKind.IMAGE, media.alt_text, media_id)

    return upload


def test_ids_give_their_media_in_the_order_asked_even_when_expired_or_refused(clock, account, agent, upload):
    first, second = upload(1), upload(2)
    uploads.discard(account, [first.media_id])
    clock.shift(5 * 86_400)

    assert resolve(agent, account, [second.media_id, first.media_id]) == ((second, first), [])


@pytest.mark.parametrize("media_id", ["123", "", "3_123", "\0", "9" * 5000])
def test_an_unknown_id_is_refused_except_in_a_dry_run(account, agent, upload, media_id):
    known = upload()
    assert resolve(agent, account, [media_id, known.media_id], dry_run=True) == ((known,), [media_id])
    with pytest.raises(PostdeskError) as refusal:
        resolve(agent, account, [known.media_id, media_id])
    assert (refusal.value.code, len(refusal.value.message) < 400) == (Code.INVALID_MEDIA_ID, True)


def test_another_accounts_id_is_unknown(sandbox, agent, upload):
    media_id = upload().media_id
    for other in (sandbox, new_account(AuthMode.NONE)):
        assert resolve(agent, other, [media_id], dry_run=True) == ((), [media_id])


def test_only_a_real_call_keeps_the_file_from_the_upkeep(clock, account, agent, upload):
    media, added = upload(), MediaFile.objects.get().last_added_at
    clock.shift(31 * 86_400)

    resolve(agent, account, [media.media_id], dry_run=True)
    assert MediaFile.objects.get().last_added_at == added
    resolve(agent, account, [media.media_id])
    upkeep.remove_unused()
    assert (MediaFile.objects.count(), MediaUpload.objects.count()) == (1, 0)


def test_an_id_that_a_draft_shows_outlives_its_upload(clock, account, agent, upload):
    media = upload()
    writing.create(agent, account, Content((PartContent("Later", (media,)),)))
    clock.shift(31 * 86_400)
    upkeep.remove_unused()

    assert MediaUpload.objects.count() == 0
    assert resolve(agent, account, [media.media_id]) == ((media,), [])
