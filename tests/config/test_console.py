import re

from config import console


def test_the_version_is_postdesks_and_not_djangos(monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["postdesk", "--version"])
    console.main()
    assert re.fullmatch(r"Postdesk \d+\.\d+\.\d+\n", capsys.readouterr().out)
