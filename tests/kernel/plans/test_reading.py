import io
import zipfile
from datetime import date, datetime, time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from social.contract.errors import PostdeskError
from social.contract.plans import MAX_BYTES, MAX_ROWS
from tests.support import media_files
from tests.support.plans import as_csv, as_xlsx, read_plan

TEXTS = ['Café, “chic”; "yes"', "Two\nlines", "Grüße"]
ROWS = [["text", "scheduled_for", "thread"], [TEXTS[0], "2027-03-04 09:30", ""], [TEXTS[1], "", "a"]]
ROWS += [[TEXTS[2], "", "A "]]
FORMS = {
    **{
        name: as_csv(ROWS, name)
        for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
    },
    **{f"separator {each!r}": as_csv(ROWS, delimiter=each) for each in ";\t|"},
    "old Mac line ends": as_csv(ROWS, lineterminator="\r", quoting=1),
    "line ends inside a cell": as_csv(ROWS).replace(b"Two\n", b"Two\r\n"),
    "separator line": b"sep=;\n" + as_csv(ROWS, delimiter=";"),
    "titles and gaps": as_csv([["Content"], [], ROWS[0], ROWS[1], ["", " ", ""], *ROWS[2:], [""] * 3]),
    "other names": as_csv([[" Tweet ", "Scheduled For (local)", "THREAD"], *ROWS[1:]]),
    "other order": as_csv([row[::-1] for row in ROWS]),
    "names repeated": as_csv([*ROWS[:2], ROWS[0], *ROWS[2:]]),
    "decomposed accents": as_csv(ROWS).replace("é".encode(), "e\u0301".encode()),
    "code fence": b"```csv\n" + as_csv(ROWS) + b"```\n",
    "xlsx": as_xlsx(ROWS),
    "xlsx with a title and a total": as_xlsx(
        [["Plan"], [], *([None, *row] for row in ROWS), [None, "Total"]]
    ),
    "xlsx after a sheet of notes": as_xlsx(
        ROWS, lambda sheet: sheet.parent.create_sheet("Notes", 0).append(["Hi"])
    ),
}


def texts(data):
    plan = read_plan(data)
    assert plan.errors == []
    return [[row.text for row in post] for post in plan.posts]


def zipped(content):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", content)
    return file.getvalue()


@pytest.mark.parametrize("form", FORMS)
def test_every_way_of_saving_gives_the_same_plan(form):
    assert texts(FORMS[form]) == [TEXTS[:1], TEXTS[1:]]
    assert read_plan(FORMS[form]).posts[0][0].date == "2027-03-04 09:30"


WESTERN = ["Café opens at nine", "Grüße aus München", "Don’t miss it – “today”"]
JAPANESE = ["新製品を発表します", "こんにちは、世界", "①限定モデル"]
CODE_PAGES = [
    ("cp1252", "Windows-1252", WESTERN),
    ("cp1252", "Windows-1252", ["Plain words. " * 100 + "End."] * 300 + WESTERN),
    ("mac_roman", "Mac Roman", WESTERN),
    ("cp932", "Shift-JIS", JAPANESE),
    ("cp1251", "Windows-1251", ["Привет"]),
]


def column(words, encoding):
    return as_csv([["text"], *([each] for each in words)], encoding)


def test_a_file_that_mixes_encodings_is_not_read_in_silence():
    plan = read_plan("text\nGrüße\n".encode() + "Café au lait\n".encode("cp1252"))
    assert "which is a guess" in plan.notes[0]


@pytest.mark.parametrize(("encoding", "name", "words"), CODE_PAGES)
def test_a_code_page_is_read_and_named(encoding, name, words):
    plan = read_plan(column(words, encoding))
    assert [row.text for (row,) in plan.posts] == words
    assert [note.startswith(f"The file was read as {name}") for note in plan.notes] == [True]


@pytest.mark.parametrize("words", [["Plain"], WESTERN, [*JAPANESE, "🎉"], ["a" * 1000] * 300 + WESTERN])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_unicode_is_read_without_a_note(encoding, mark, words):
    plan = read_plan(mark.encode(encoding) + column(words, encoding))
    assert ([row.text for (row,) in plan.posts], plan.notes) == (words, [])


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_japanese_beside_dates_is_read_without_a_byte_order_mark(encoding):
    rows = [["text", "scheduled_for"], *([each, "2027-03-01 09:30"] for each in JAPANESE * 4)]
    assert texts(as_csv(rows, encoding)) == [[each] for each in JAPANESE * 4]


@pytest.mark.parametrize("data", [b"BMW in May\ntext\nHello\n", b"text\nHello\n\x1a"])
def test_text_that_starts_or_ends_like_a_binary_file_is_read(data):
    assert texts(data) == [["Hello"]]


def test_in_a_file_of_one_column_a_comma_is_text():
    assert texts(b'text\nHello, world\n"Quoted, too"\n') == [["Hello, world"], ["Quoted, too"]]


def test_tab_separated_text_may_hold_bare_quotation_marks():
    assert texts(b'text\tthread\n"Hi", she said\t\n') == [['"Hi", she said']]


def test_an_unquoted_separator_is_an_error_and_not_half_a_post():
    (error,) = read_plan(b'account,text\nann,"Two\nlines"\nann,Hello, world\n').errors
    assert (error.row, "quotation marks" in error.message) == (3, True)


def test_no_break_spaces_are_kept_only_where_french_needs_them():
    assert texts("text\nBonjour\xa0à tous\xa0!".encode()) == [["Bonjour à tous\xa0!"]]


def test_a_placeholder_does_not_make_a_thread():
    assert texts(b"text,thread\nOne,no\nTwo,no\nThree,-\nFour,-\n") == [["One"], ["Two"], ["Three"], ["Four"]]


def test_a_zero_does_not_make_a_thread():
    assert texts(b"text,thread\nOne,0\nTwo,0\nThree,1\nFour,1\n") == [["One"], ["Two"], ["Three", "Four"]]


@pytest.mark.parametrize(
    ("names", "rows"),
    [(["1/2", "2/2"], [2, 3]), (["Part 1", "2 of 2"], [2, 3]), (["Yes", "Yes", "No", "Yes"], [5])],
)
def test_a_thread_cell_that_names_no_thread_is_an_error(names, rows):
    plan = read_plan(as_csv([["text", "thread"], *(["Hi", name] for name in names)]))
    assert [error.row for error in plan.errors] == rows


def test_joining_rows_that_are_apart_is_noted():
    (note,) = read_plan(b"text,thread\nA,1\nB,2\nC,1\nD,2\n").notes
    assert note.endswith("joined by their thread's name: '1', '2'.")


@pytest.mark.parametrize("row", [b"Hello, world", b"Hello, world,"])
@pytest.mark.parametrize("header", [b"text,notes", b"text,thread"])
def test_an_unquoted_comma_does_not_cut_a_text_short_in_silence(header, row):
    (error,) = read_plan(b"\n".join([header, b'Fine," quoted"', row])).errors
    assert (error.row, "quotation marks" in error.message) == (3, True)


def test_spaces_after_every_comma_are_only_a_habit():
    assert texts(b"text, thread\nOne, a\nTwo, a\n") == [["One", "Two"]]
    assert texts(b"text,notes,thread\nOne, stray,\n") == [["One"]]


def test_columns_that_are_left_out_are_named():
    assert read_plan(b"text,Campaign,Unused\nHi,Spring,\n").notes == [
        "Columns that are not imported: 'Campaign'."
    ]


def test_typed_cells_read_as_they_show():
    rows = [["text", "date", "time"], [2027, date(2027, 3, 4), time(9, 30)]]
    rows += [["a_x000D_\nb", datetime.fromisoformat("2027-03-05")]]
    read = [(row.text, row.date, row.time) for (row,) in read_plan(as_xlsx(rows)).posts]
    assert read == [("2027", "2027-03-04", "09:30:00"), ("a\nb", "2027-03-05 00:00:00", "")]


def test_a_merged_cell_holds_for_each_of_its_rows():
    rows = [["text", "thread"], ["One", "a"], ["Two"], ["Three"]]
    assert texts(as_xlsx(rows, lambda sheet: sheet.merge_cells("B2:B3"))) == [["One", "Two"], ["Three"]]


def test_a_formula_without_a_result_and_an_error_cell_are_errors():
    errors = read_plan(as_xlsx([["text"], ["=B2&C2"], ["#REF!"], ["Fine"]])).errors
    assert [error.row for error in errors] == [2, 3]
    assert ("no result" in errors[0].message, "#REF!" in errors[1].message) == (True, True)


def test_a_second_sheet_of_posts_is_not_dropped_in_silence():
    data = as_xlsx(ROWS, lambda sheet: sheet.parent.create_sheet("May").append(["text"]))
    assert "'May'" in read_plan(data).notes[0]


REFUSED = {
    "is empty": lambda: b" \n",
    "no posts": lambda: b"text,date\n,\n",
    "No column is named text": lambda: b"name,price\nSpade,12\n",
    "could both be text": lambda: b"post,content\nHi,Hello\n",
    "names a time zone": lambda: b"text,Time (EST)\nHello,9:00\n",
    "in a time_zone column": lambda: b"text,Time (Eastern)\nHello,9:00\n",
    "Row 2 has a quotation mark": lambda: b'text,thread\n"Open,\nNext,\n',
    "Row 3 has a quotation mark": lambda: b'text\nFine\n"Open\nNext\n',
    "far longer": lambda: b"text\n" + b"a" * 200_000,
    "not a text file. Save": lambda: media_files.png(),
    "This is not a text": lambda: b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n1 0 obj\n",
    "Line 2 has a damaged": lambda: "text\nGrüße".encode("utf-16")[:-1],
    "no xls or ods": lambda: b"\xd0\xcf\x11\xe0rest",
    "damaged, or is not": lambda: as_xlsx(ROWS)[:500],
    "not an xlsx": lambda: zipped(""),
    "more than 20,000 rows": lambda: b"text\n" + b"a\n" * (MAX_ROWS + 1),
    "over 20 MB. Split": lambda: b"a" * (MAX_BYTES + 1),
    "once unpacked": lambda: zipped(" " * (MAX_BYTES + 1)),
}


@pytest.mark.parametrize("saying", REFUSED)
def test_a_file_that_cannot_be_read_says_why(saying):
    with pytest.raises(PostdeskError, match=saying):
        read_plan(REFUSED[saying]())


def test_the_row_limit_counts_neither_names_nor_empty_rows():
    assert len(texts(b"text\n" + b"a\n\n" * MAX_ROWS)) == MAX_ROWS


@settings(derandomize=True, deadline=None, database=None)
@given(st.sampled_from(sorted(FORMS)), st.integers(0, 120), st.binary(max_size=6))
def test_a_damaged_file_gives_posts_errors_or_one_refusal(form, at, noise):
    try:
        plan = read_plan(FORMS[form][:at] + noise + FORMS[form][at + 3 :])
    except PostdeskError:
        return
    assert plan.posts or plan.errors
