import csv
import io

import pytest

from social.contract.content import Poll
from social.contract.errors import PostdeskError
from social.contract.plans import Column, NeedsMapping
from social.kernel.plans.reading import plan_of, read_table
from tests.support.plans import as_csv, as_xlsx, read_plan

TEXT, DAY, URL = "Fresh rye at the café today.", "2031-05-20", "https://example.com/rye"
A, B = "https://example.com/w_8,h_6/a.png", "https://example.com/b.jpg"
AT, LINKED = f"{DAY} 08:00", f"{TEXT} {URL}"
PLAIN = (TEXT, AT, ())

# Each gives one post: its text, its time and its media.
KINDS = {
    f'Text,Image URL,Tags,Posting Time,Board Name\n{TEXT},{B},"a, b",{AT},': (TEXT, AT, ((B, ""),)),
    f"{AT},{TEXT},{URL}": (LINKED, AT, ()),
    f"{TEXT},{DAY},08:00,{B},Twitter": (TEXT, AT, ((B, ""),)),
    f"Fecha,Hora,Red social,Mensaje,Enlace\n{DAY},08:00,X (Twitter),{TEXT},{URL}\n,,TikTok,Hola,": (
        LINKED,
        AT,
        (),
    ),
    f"Tag,Uhrzeit,Kanäle,Beitrag\n{DAY},08:00,Alle,{TEXT}": PLAIN,
    f"Tag,Datum,Zeit,Text\nDienstag,{DAY},08:00,{TEXT}": PLAIN,
    f"Day,Publish Date,Best Time,Full Caption,Content Pillar\nTue,{DAY},08:00,{TEXT},Why we bake it": PLAIN,
    f"Post,Date,Copy\nPost 1,{AT},{TEXT}": PLAIN,
    f"Content,Date,Description\nRye,{AT},{TEXT}": PLAIN,
    f"Date,Wording,Notes\n{AT},{TEXT},Ask the baker about this one": PLAIN,
    f"Type,Asset,Date,Copy\nPost,Image,{AT},{TEXT}": PLAIN,
    f"Date,Profile,Text\n{AT},Twitter,{TEXT}\n{AT},LinkedIn,Not this": PLAIN,
    f"Date,Instagram,X\n{AT},See the link in our bio.,{TEXT}\n{AT},Only a story for this day.,": PLAIN,
    f"Date,Caption (LinkedIn),Caption (X)\n{AT},We are proud to announce rye.,{TEXT}": PLAIN,
    f"Date,Caption,Twitter text\n{AT},{TEXT},\n": PLAIN,
    f"Date,Caption,Twitter,Facebook\n{AT},{TEXT},x,\n{AT},Not this,,x": PLAIN,
    f"Date,Text,Image,Link\n{AT},{TEXT},A loaf on a board,Link in bio": PLAIN,
    f"Date,Text,Likes,Impressions,Tweet ID\n{AT},{TEXT},0,0,": PLAIN,
    f"Text,Date,Link\n{LINKED},{AT},{URL}/": (LINKED, AT, ()),
    f"Text,Date,Link\n{LINKED}-bread,{AT},{URL}": (f"{LINKED}-bread {URL}", AT, ()),
    f'Text,Date,Media,Alt text(s) - split by ||\n{TEXT},{AT},"{A},{B}",One||Two': (
        TEXT,
        AT,
        ((A, "One"), (B, "Two")),
    ),
    f"Text,Date,Image 1,Image 2,Alt 1,Alt 2\n{TEXT},{AT},,{B},,Two": (TEXT, AT, ((B, "Two"),)),
    f'Text,Date,Attachments\n{TEXT},{AT},"a (1).png ({A}),b, c.jpg ({B})"': (TEXT, AT, ((A, ""), (B, ""))),
    f"Date,Text,Post to Twitter,Post to Facebook\n{AT},{TEXT},yes,no\n{AT},Not this,no,yes": PLAIN,
    f"Date,Text,twitter_enabled,facebook_enabled\n{AT},{TEXT},1,0\n{AT},Not this,0,1": PLAIN,
    f"Date,Text,Platform: X,Platform: TikTok\n{AT},{TEXT},TRUE,FALSE\n{AT},Not this,FALSE,TRUE": PLAIN,
    f"Date,Account,Platform,Text\n{AT},,X,{TEXT}\n{AT},bakery_ig,Instagram,Not this": PLAIN,
    f"Date,Twitter copy,Facebook copy\n{AT},{TEXT},\n{AT},N/A,Only for our friends here.": PLAIN,
    f"Post,Date,Copy\nWeek 1 - Post 1,{AT},Rye!": ("Rye!", AT, ()),
    f"Text,Date\nWEEK 1,\n---,---\n{TEXT},{AT}": PLAIN,
    f"Text,Datum,Weblink,Bild,Bildbeschreibung\n{TEXT},{AT},{URL},{B},Brot": (LINKED, AT, ((B, "Brot"),)),
    f"Text,Date,Image description,Duration\n{TEXT},{AT},Draw a loaf on a board,30": PLAIN,
    f'Text,Date,Assets\n{TEXT},{AT},"[""{A}"", ""{B}""]"': (TEXT, AT, ((A, ""), (B, ""))),
    f"Post,Date,Caption\nW1-P1,{AT},Rye": ("Rye", AT, ()),
    f"Date,Post idea,Post description\n{AT},Show how we bake our rye,{TEXT}": PLAIN,
    f"Text,Date,Media,Alt text\n{TEXT},{AT},{B} {B}?2,One | Two": (TEXT, AT, ((B, "One"), (f"{B}?2", "Two"))),
    f"Date,Channel,Text\n{AT},twitter_profile,{TEXT}\n{AT},facebook_page,Not this": PLAIN,
    f"Date,Text,Video URL\n{AT},,{B}": ("", AT, ((B, ""),)),
}
FORMS = {
    "commas": as_csv,
    "semicolons in Windows-1252": lambda rows: as_csv(rows, "cp1252", delimiter=";"),
    "tabs in UTF-16": lambda rows: as_csv(rows, "utf-16", delimiter="\t"),
    "xlsx with a title": lambda rows: as_xlsx([["Bakery posts"], [], *rows]),
    "capital names": lambda rows: as_csv(
        [rows[0] if TEXT in rows[0] else map(str.upper, rows[0]), *rows[1:]]
    ),
}


def posts(plan):
    assert plan.errors == []
    return [(row.text, f"{row.date} {row.time}".strip(), row.media) for post in plan.posts for row in post]


def read(text, chosen=None):
    return plan_of(read_table(text.encode()), chosen or {})


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("kind", KINDS)
def test_columns_are_found_by_evidence(kind, form):
    assert posts(read_plan(FORMS[form](list(csv.reader(io.StringIO(kind)))))) == [KINDS[kind]]


@pytest.mark.parametrize(
    ("cell", "held"),
    [
        (AT, "times"),
        ("9am", "times"),
        ("March 14", "times"),
        ("14.03.", "times"),
        ("PM", "times"),
        ("47921.4166667", "times"),
        ("1931248800", "times"),
        (URL, "links"),
        ("http://127.0.0.1:8000/rye", "links"),
        (f"See {URL}", "links"),
        (B, "media"),
        ("loaf.png", "media"),
    ],
)
def test_a_column_that_would_be_lost_stops_until_it_is_dismissed(cell, held):
    text = "Text,Extra\n" + f"{TEXT},\n" * 300 + f"{TEXT},{cell}\n"
    with pytest.raises(NeedsMapping, match=f"'Extra' holds {held}") as caught:
        read(text)
    assert [bool(column.question) for column in caught.value.columns] == [False, True]
    assert len(read(text, {"extra": None}).posts) == 301


@pytest.mark.parametrize(
    "text",
    [
        f"Caption,Copy\n{TEXT},Another way to put it.",
        f"Content,Caption\nA long brief about what the post is to say about rye.,{TEXT}",
        f"Post,Date\n1,{AT}\n2,{AT}",
        f"Date,Instagram caption\n{AT},{TEXT}",
        f"{AT},{TEXT},Another way to put it.",
        f"{AT},{TEXT},{DAY}",
        f"Text,Platform\n{TEXT},Facebook",
        f"Text,Format\n{TEXT},Tweet\n{TEXT},Instagram reel",
        f"Text,Date,Time EST\n{TEXT},{DAY},08:00",
        f"Text,Facebook,Instagram\n{TEXT},true,false",
        f"Post,Description,Date\nRye teaser number one,{TEXT} Come early for a warm loaf.,{AT}",
        f"Tweet,Body,Date\nRye teaser,{TEXT},{AT}",
        f"Text,Year,Month,Day,Hour\n{TEXT},2031,5,20,8",
        f"Text,Twitter,Facebook\n{TEXT},Scheduled,\nNot this,,Scheduled",
        f"Text,Day\n{TEXT},5/20",
        "Item,Description,Price\nSpade,A sturdy spade for heavy soil.,12",
    ],
)
def test_doubt_is_never_settled_by_a_guess(text):
    with pytest.raises(NeedsMapping):
        read(text)


def test_a_workbooks_last_column_counts_though_it_has_no_name():
    with pytest.raises(NeedsMapping, match="'Column C' holds links"):
        read_plan(as_xlsx([["Text", "Date"], [TEXT, AT, URL]]))


def test_a_word_in_a_workbook_stands_for_the_address_behind_it():
    def link(sheet):
        sheet["A2"].hyperlink, sheet["C2"].hyperlink, sheet["D2"].hyperlink = A, URL, B

    rows = [["Text", "Date", "Link", "Image"], [TEXT, AT, "Blog post", "View"]]
    assert posts(read_plan(as_xlsx(rows, link))) == [(LINKED, AT, ((B, ""),))]


def test_a_file_with_no_names_may_have_short_posts_or_begin_with_one_that_has_no_time():
    assert posts(read(f"{AT},Open day")) == [("Open day", AT, ())]
    assert posts(read(f"Ask us about rye.,\n{TEXT},{AT}")) == [("Ask us about rye.", "", ()), PLAIN]


@pytest.mark.parametrize("no", ["Nein", "FALSCH", "non", "FALSO"])
def test_a_no_in_any_language_names_no_thread(no):
    assert len(read(f"Text,Thread\nOne,{no}\nTwo,{no}").posts) == 2


def test_a_handle_with_a_networks_name_in_it_is_an_account():
    assert read(f"Text,Account\n{TEXT},bakery_x").posts[0][0].account == "bakery_x"


def test_a_column_is_chosen_by_its_name_its_letter_or_its_name_without_the_hint():
    text = f"One,Two (any),Three\n{TEXT},{AT},{URL}"
    chosen = {"one": Column.TEXT, "Two": Column.SCHEDULED_FOR, "C": Column.LINK}
    assert posts(read(text, chosen)) == [(LINKED, AT, ())]
    with pytest.raises(PostdeskError, match=r"no column 'Four'\. The file has: 'One'"):
        read(text, {"Four": None})


@pytest.mark.parametrize(
    ("name", "zone"),
    [("Time (UTC)", "UTC"), ("time_utc", "UTC"), ("Time (GMT+2)", "Etc/GMT-2"), ("Time (24h)", "")],
)
def test_a_zone_in_a_columns_name_is_heeded(name, zone):
    assert read(f"Text,Date,{name}\n{TEXT},{DAY},08:00").posts[0][0].time_zone == zone


def test_a_thread_follows_the_network_of_its_first_row():
    plan = read("Text,Thread,Platform\nOne,a,Threads\nTwo,a,\nThree,a,X\nFour,a,")
    assert [[row.text for row in post] for post in plan.posts] == [["Three", "Four"]]
    assert plan.notes == ["2 rows are for other networks ('Threads'), and were left out."]


def test_numbered_tweets_are_a_thread_and_tags_stay_out_of_the_text():
    ((row,),) = read('Tweet 1,Tweet 2,Tweet 3,Labels,Hashtags\nOne,Two,,"Rye, rye, new in",#a #b').posts
    assert (row.text, row.next_parts, row.tags) == ("One", ("Two",), ("Rye", "new in", "#a", "#b"))


@pytest.mark.parametrize(
    "columns",
    [
        "Poll option 1,Poll option 2,Poll option 3,Poll duration (hours)\nRye?,Yes,No,,48",
        "Answer 1,Answer 2,Duration (days)\nRye?,Yes,No,2",
        "Poll,Poll duration\nRye?,Yes | No,2 days",
        'Poll options,Poll duration\nRye?,"Yes\nNo",2880',
    ],
)
def test_polls(columns):
    assert read(f"Text,{columns}").posts[0][0].poll == Poll(("Yes", "No"), 2880)


@pytest.mark.parametrize(
    ("text", "saying"),
    [
        ("Text,Poll,Poll duration\nRye?,Yes|No,24", "12 hours"),
        (f"Text,Link\nHi,to come\nHo,{URL}", "not a web address"),
        (f"Text,Image 1,Alt 1,Alt 2\nHi,{B},One,Two", "no media_url"),
        ("Text,Platform\nHi,All except X", "List the networks"),
    ],
)
def test_a_cell_that_could_be_misread_is_an_error(text, saying):
    (error,) = read(text).errors
    assert (error.row, saying in error.message) == (2, True)


@pytest.mark.parametrize(
    ("text", "saying"),
    [
        ('window.YTD.tweets.part0 = [\n{"tweet": {"full_text": "Hi, all"}}]', "X's archive"),
        (f"tweet_id,timestamp,text\n1436278513418522629,{AT},{TEXT}", "an archive"),
        (f"Date,Post text,Impressions,Likes\n{DAY},{TEXT},120,0", "analytics export"),
        (f"Text,Impressions,Likes\n{TEXT},120,\n{TEXT},90,3", "analytics export"),
        (f"Text,Total impressions,Total engagements\n{TEXT},120,4", "analytics export"),
        (f"Texte,Vues,Mentions J'aime\n{TEXT},120,4", "analytics export"),
        (f"Text,Reichweite,Gefällt mir\n{TEXT},120,4", "analytics export"),
        ('[{"text": "Hi"}]', "JSON"),
    ],
)
def test_what_is_no_plan_is_refused_as_what_it_is(text, saying):
    with pytest.raises(PostdeskError, match=saying):
        read(text)
