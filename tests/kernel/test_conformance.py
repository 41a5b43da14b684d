"""twitter-text's own cases, when the reference data is at hand."""

from functools import cache

import pytest
import yaml

from social.kernel.length import overflow_index, weighted_length
from social.kernel.links import find_cashtags, find_links, find_mentions
from tests.support.reference import reference_file


@cache
def sections(name):
    return yaml.safe_load(reference_file(f"twitter-text/{name}.yml").read_text(encoding="utf-8"))["tests"]


def test_all_24_cases_of_the_current_counting_rules_hold():
    cases = sections("validate")["WeightedTweetsWithDiscountedEmojiCounterTest"]
    cases = cases + sections("validate")["UnicodeDirectionalMarkerCounterTest"]
    assert len(cases) == 24
    for case in cases:
        text, expected = case["text"], case["expected"]
        assert weighted_length(text) == expected["weightedLength"], case["description"]
        if expected["weightedLength"] > 280:
            fitting = text[: overflow_index(text, 280)]
            assert len(fitting.encode("utf-16-le")) // 2 == expected["validRangeEnd"] + 1, case["description"]


def urls(text):
    return [link.url for link in find_links(text)]


def urls_with_indices(text):
    return [{"url": link.url, "indices": [link.start, link.end]} for link in find_links(text)]


@pytest.mark.parametrize(
    ("section", "find"),
    [
        ("urls", urls),
        ("tco_urls_with_params", urls),
        ("urls_with_indices", urls_with_indices),
        ("urls_with_directional_markers", urls_with_indices),
        ("mentions", find_mentions),
        ("cashtags", find_cashtags),
    ],
)
def test_the_extraction_cases_hold(section, find):
    cases = sections("extract")[section]
    assert cases
    assert [(c["description"], find(c["text"])) for c in cases if find(c["text"]) != c["expected"]] == []
