"""Spreadsheets in the OpenDocument format, written out by hand."""

import io
import zipfile

MIME = "application/vnd.oasis.opendocument.spreadsheet"
SPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "table", "text")
)


def ods_row(*cells, attributes=""):
    """A cell is its text, or the attributes of a typed one."""

    def cell(text):
        if text.startswith("office:"):
            return f"<table:table-cell {text}/>"
        own = 'office:value-type="string"'
        return f"<table:table-cell {own}><text:p>{text}</text:p></table:table-cell>"

    return f"<table:table-row {attributes}>{''.join(map(cell, cells))}</table:table-row>"


def open_document(table):
    body = f'<office:spreadsheet><table:table table:name="a">{table}</table:table>'
    content = f"<office:body>{body}</office:spreadsheet></office:body>"
    parts = {
        "mimetype": MIME,
        "META-INF/manifest.xml": "<manifest/>",
        "content.xml": f"<office:document-content {SPACES}>{content}</office:document-content>",
    }
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, text in parts.items():
            archive.writestr(zipfile.ZipInfo(name), text)
    return file.getvalue()
