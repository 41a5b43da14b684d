"""Content plans as files, and published posts to measure."""

import csv
import io
import zipfile

from django.utils import timezone
from openpyxl import Workbook

from social.contract.content import Content
from social.kernel.plans.reading import plan_of, read_table
from social.models import Draft, Part
from social.workflow.drafts import writing


def as_csv(rows, encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


def as_xlsx(rows, change=lambda sheet: None):
    book, file = Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(file)
    return file.getvalue()


def as_ods(rows_xml):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    sheet = (
        f'<office:spreadsheet><table:table table:name="Plan">{rows_xml}</table:table></office:spreadsheet>'
    )
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body>{sheet}</office:body></office:document-content>",
        )
    return file.getvalue()


def stored_texts():
    return [[part.text for part in draft.parts.all()] for draft in Draft.objects.order_by("pk")]


def published(actor, account, x, text="Hello", at=None, **metrics):
    """A post that went out at that time, as its part and as the fake X's record. Metrics are X's names."""
    post = x.add_post(x.user, text, public_metrics=metrics)
    draft, (part,) = writing.insert(actor, account, Content.of(text), state="published", begun=True)
    Part.objects.filter(pk=part.pk).update(tweet_id=post.id, published_at=at or timezone.now())
    return draft.parts.get(), post


def read_plan(data):
    return plan_of(read_table(data), {})
