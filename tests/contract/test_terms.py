import pytest

from social.contract.terms import one_a_line, rule_words, split_terms


@pytest.mark.parametrize(
    ("typed", "terms"),
    [
        ("refund, price cut,,sale,\r\n\r\nmerger", ["refund", "price cut", "sale", "merger"]),
        ('"yes, please", thanks, “no, sir”', ["yes, please", "thanks", "no, sir"]),
        ("$1,000,000, 3,5%, 1,00,000", ["$1,000,000", "3,5%", "1,00,000"]),
        ("2026,2027, 10, 20", ["2026", "2027", "10", "20"]),
        ("返金、値下げ，合併", ["返金", "値下げ", "合併"]),
        ('12" record, 7" single', ['12" record', '7" single']),
        ('"free", "gift"', ['"free"', '"gift"']),
        (", ,", [", ,"]),
        ("", []),
    ],
)
def test_a_typed_list_is_read_as_meant(typed, terms):
    assert split_terms(typed) == rule_words(typed, "deny") == terms


def test_an_allow_rule_is_split_only_once_it_is_written_one_a_line():
    typed = 'Thanks, all\n"yes, please", 1,000'
    assert rule_words(typed, "allow") == typed.splitlines()
    assert rule_words(one_a_line(typed), "allow") == ["Thanks", "all", "yes, please", "1,000"]
