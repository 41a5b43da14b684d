import sys
from pathlib import Path

import pytest

from social.contract.errors import PostdeskError
from tests.support.plans import as_ods, read_plan


def row(*cells, repeated=1):
    return f'<table:table-row table:number-rows-repeated="{repeated}">{"".join(cells)}</table:table-row>'


def words(*lines):
    paragraphs = "".join(f"<text:p>{line}</text:p>" for line in lines)
    return f'<table:table-cell office:value-type="string">{paragraphs}</table:table-cell>'


def test_xls_is_read_with_its_dates_numbers_and_merged_cells():
    ((first, second),) = read_plan(Path(__file__).with_name("plan.xls").read_bytes()).posts
    assert (first.text, first.date, first.time, second.text) == (
        "Grüße\n日本語",
        "2031-03-04",
        "09:30:00",
        "2031",
    )


def test_ods_is_read_with_its_dates_and_row_numbers():
    day = '<table:table-cell office:value-type="date" office:date-value="2031-03-04T09:30:00"/>'
    gap = row("<table:table-cell/>", repeated=2)
    ((post,),) = read_plan(
        as_ods(gap + row(words("Text"), words("Date")) + row(words("Two", "lines"), day))
    ).posts
    assert (post.number, post.text, post.date) == (4, "Two\nlines", "2031-03-04 09:30:00")


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the limit")
def test_a_tiny_file_that_needs_gigabytes_is_refused():
    far = row('<table:table-cell table:number-columns-repeated="90"/>', words("Far"))
    with pytest.raises(PostdeskError, match="more than 512 MB"):
        read_plan(as_ods(row(words("Text")) + row("<table:table-cell/>", repeated=1_000_000) + far))
