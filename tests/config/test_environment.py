import os
import re
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from config import environment, secrets
from config.environment import Environment, SettingError
from tests.support.processes import ROOT, Installation


@pytest.fixture(autouse=True)
def checkout(tmp_path, monkeypatch):
    """An empty one, so that the developer's own .env is never read."""
    monkeypatch.setattr(environment, "ROOT", tmp_path)
    (tmp_path / "var").mkdir()
    return tmp_path


@pytest.mark.parametrize("value", ["", "  ", "${TWITTER_API_KEY}"])
def test_an_empty_or_unexpanded_value_counts_as_unset(checkout, value):
    assert Environment({"NAME": value}).text("NAME", "default") == "default"
    (checkout / ".env").write_text("NAME=from the file")
    assert Environment({"NAME": value}).text("NAME") == "from the file"


def test_the_process_outranks_the_checkout_which_outranks_the_data_folder(checkout):
    (checkout / ".env").write_text("A=checkout\nB=checkout\nC=\nPOSTDESK_DATA_DIR=other")
    (checkout / "other").mkdir()
    (checkout / "other/.env").write_text("A=data\nB=data\nC=data")
    env = Environment({"A": "process"})
    assert [env.text(name) for name in "ABC"] == ["process", "checkout", "data"]
    assert Environment({"POSTDESK_READ_ENV_FILES": "false"}).text("B") == ""


# Each value is the one that 0.1.0 read.
AS_0_1_0_READ_THEM = [
    ("\ufeffNAME=a\r\n", "a"),
    ("# keys\r\n\r\nNAME='a'\r\nOTHER=b\r\n", "a"),
    ("  # it's indented\n\t NAME = a b ", "a b"),
    ("export NAME = a  # why", "a"),
    ("  export\tNAME=a", "a"),
    ("NAME=first\nNAME=last", "last"),
    ('NAME="a # b"', "a # b"),
    ("NAME = 'a b' ", "a b"),
    ('NAME="it\'s"', "it's"),
    ("NAME='say \"a\"'", 'say "a"'),
    ('NAME=it\'s "a"', 'it\'s "a"'),
    ("NAME=a#b=$c%3D", "a#b=$c%3D"),
    ("NAME=  # nothing yet", ""),
    ("NAME=#nothing", ""),
    ("NAME=Grüße", "Grüße"),
    ("OTHER=b\nNAME=a${OTHER}$OTHER", "a${OTHER}$OTHER"),
    ('OTHER=b\nNAME="a${OTHER:-c}"', "a${OTHER:-c}"),
    ("NAME=C:\\new\\data\\\nOTHER=b", "C:\\new\\data\\"),
    (r"NAME='\\server\new\'", "\\\\server\\new\\"),
    (r'NAME="C:\new\table\row"', r"C:\new\table\row"),
    (r'NAME="C:\\new\\data"', r"C:\new\data"),
    (r'NAME="a\"b\$c\bd"', 'a"b$cbd'),
]


@pytest.mark.parametrize(("text", "value"), AS_0_1_0_READ_THEM)
def test_env_files_are_read_as_people_write_them(checkout, text, value):
    (checkout / ".env").write_bytes(text.encode())
    assert Environment({}).text("NAME") == value


def test_a_comment_may_follow_a_quoted_value(checkout):
    (checkout / ".env").write_text("A='a' # why\nB=\"b\" # why")
    assert [Environment({}).text(name) for name in "AB"] == ["a", "b"]


def test_a_files_secrets_stay_out_of_the_process_environment(checkout):
    (checkout / ".env").write_text("ONLY_IN_THE_FILE=hunter2")
    assert Environment({}).text("ONLY_IN_THE_FILE") == "hunter2"
    assert "ONLY_IN_THE_FILE" not in os.environ


@pytest.mark.parametrize(
    "line", ["KEY hunter2", "hunter2", "KEY: hunter2", "=hunter2", "MY-KEY=hunter2", 'KEY="hunter2']
)
def test_a_bad_line_is_named_by_number_and_not_quoted(checkout, caplog, line):
    (checkout / ".env").write_text(f'# keys\n\n{line}\nNEXT=a"')
    with pytest.raises(SettingError, match="Line 3 ") as caught:
        Environment({})
    assert "hunter2" not in str(caught.value)
    assert caplog.messages == []


@pytest.mark.parametrize(
    ("value", "read"),
    [
        ("maybe", lambda env: env.flag("NAME", True)),
        ("some", lambda env: env.choice("NAME", ["standard", "all"])),
        *[(value, lambda env: env.number("NAME", 1)) for value in ("ten", "-1", "nan", "inf")],
        *[(value, lambda env: env.networks("NAME")) for value in ("proxy.test", "::1,10.0.0.1/8")],
        *[(value, lambda env: env.email_addresses("NAME")) for value in ("me", "a@x.test b@x.test")],
        ("1.5", lambda env: env.whole_number("NAME", 1)),
        *[(value, lambda env: env.time_zone("NAME")) for value in ("Mars/Base", "Europe", "../UTC")],
        *[(value, lambda env: env.url("NAME")) for value in ("desk.test", "ftp://a.test", "http://a.test:x")],
        ("https://desk.test/admin", lambda env: env.url("NAME", origin_only=True)),
    ],
)
def test_a_bad_value_is_refused_by_name(value, read):
    with pytest.raises(SettingError, match=r"^NAME "):
        read(Environment({"NAME": value}))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DATABASE_URL", "mysql://me:hunter2@db.test/desk"),
        ("DATABASE_URL", "postgres://me:hunter2@db.test"),
        ("EMAIL_URL", "pigeon://me:hunter2@mail.test"),
    ],
)
def test_a_bad_address_is_refused_without_its_password(name, value):
    env = Environment({name: value})
    with pytest.raises(SettingError, match=name) as caught:
        env.database() if name == "DATABASE_URL" else env.email()
    assert "hunter2" not in str(caught.value)


def test_a_relative_data_folder_does_not_depend_on_the_working_directory(checkout, monkeypatch):
    monkeypatch.chdir(checkout / "var")
    assert Environment({"POSTDESK_DATA_DIR": "here"}).data_dir == checkout / "here"


def test_a_path_in_a_home_that_does_not_exist_is_refused():
    with pytest.raises(SettingError, match="no home folder"):
        Environment({"POSTDESK_DATA_DIR": "~no-such-user/data"})


def test_a_misspelt_name_is_pointed_out_and_a_strangers_is_not():
    env = Environment({"POSTDESK_REVIEWMODE": "all", "POSTDESK_SERVICE_HOST": "a", "POSTDESK_S3_REGION": "b"})
    env.text("POSTDESK_REVIEW_MODE")
    env.media_storage()
    [text] = env.misspellings()
    assert re.match("POSTDESK_REVIEWMODE .* POSTDESK_REVIEW_MODE", text)


def test_a_data_folder_that_cannot_be_written_is_refused_at_the_start(monkeypatch):
    monkeypatch.setattr(secrets.os, "access", lambda *_: False)  # root may write anywhere
    with pytest.raises(SettingError, match="POSTDESK_DATA_DIR"):
        secrets.make_data_dir(Environment({}))


def test_s3_without_its_extra_says_what_to_install(monkeypatch):
    monkeypatch.setattr(environment, "find_spec", lambda name: None)
    with pytest.raises(SettingError, match="pip install"):
        Environment({"POSTDESK_S3_BUCKET": "desk"}).media_storage()


def test_secrets_are_made_once_and_only_their_owner_can_read_them():
    env = Environment({"POSTDESK_DATA_DIR": "new"})
    secrets.make_data_dir(env)
    with ThreadPoolExecutor(8) as pool:
        made = set(pool.map(lambda _: (secrets.secret_key(env), *secrets.encryption_keys(env)), range(8)))
    assert len(made) == 1
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in [env.data_dir, *env.data_dir.iterdir()]}
    assert modes == {"new": 0o700, "secret_key": 0o600, "encryption_keys": 0o600}


def test_an_emptied_or_malformed_key_is_never_silently_replaced(checkout):
    (checkout / "var/secret_key").touch()
    with pytest.raises(SettingError, match="is empty"):
        secrets.secret_key(Environment({}))
    with pytest.raises(SettingError, match="Fernet"):
        secrets.encryption_keys(Environment({"POSTDESK_ENCRYPTION_KEYS": "short"}))


@pytest.mark.slow
def test_a_bad_setting_stops_a_command_with_one_line():
    with Installation(database_server="", POSTDESK_REVIEW_MODE="some") as desk:
        done = desk.run("serve", "--port", 0, check=False)
    assert done.returncode == 1
    assert done.stderr.splitlines() == [
        "Postdesk cannot start. POSTDESK_REVIEW_MODE is 'some'. Set it to standard or all, or leave it unset."
    ]


def test_the_docs_and_the_example_name_exactly_the_settings_that_are_read():
    source = "".join(path.read_text() for path in (ROOT / "config").glob("*.py"))
    read = set(re.findall(r"""\b(?:env|self)\.\w+\(\s*["']([A-Z][A-Z0-9_]+)["']""", source))
    documented = re.findall(r"^\| `([A-Z0-9_]+)` \|", (ROOT / "docs/settings.md").read_text(), re.M)
    assert sorted(documented) == sorted(read)
    assert set(re.findall(r"^(?:# )?(\w+)=", (ROOT / ".env.example").read_text(), re.M)) <= read
