"""Writes small Word and PDF files by their specifications, with no library of the readers'."""

import html
import zipfile
from pathlib import Path

_OFFICE = "http://schemas.openxmlformats.org"
_PREFIXES = {
    "w": "wordprocessingml/2006/main",
    "r": "officeDocument/2006/relationships",
    "m": "officeDocument/2006/math",
    "a": "drawingml/2006/main",
    "mc": "markup-compatibility/2006",
    "x": "unheard-of",
}
NAMES = " ".join(f'xmlns:{prefix}="{_OFFICE}/{name}"' for prefix, name in _PREFIXES.items())


def run(text, properties=""):
    return (
        f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{html.escape(text)}</w:t></w:r>'
    )


def paragraph(*parts, properties=""):
    inner = "".join(part if part.startswith("<") else run(part) for part in parts)
    return f"<w:p><w:pPr>{properties}</w:pPr>{inner}</w:p>"


def table(*rows):
    def cell(text):
        return text if text.startswith("<w:tc>") else f"<w:tc>{paragraph(text)}</w:tc>"

    inner = "".join(f"<w:tr>{''.join(map(cell, row))}</w:tr>" for row in rows)
    return f"<w:tbl>{inner}</w:tbl>"


def picture(relation="image"):
    return f'<w:r><w:drawing><a:blip r:embed="{relation}"/></w:drawing></w:r>'


def word_file(path, body, **parts):
    """A part's keyword is its relation's id, and starts with the relation's kind."""
    relations, roots = "", {"header": "hdr", "footer": "ftr"}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            kind, is_xml = name.rstrip("0123456789"), isinstance(content, str)
            target, root = f"{name}.{'xml' if is_xml else 'png'}", roots.get(kind, kind)
            whole = f"<w:{root} {NAMES}>{content}</w:{root}>" if is_xml else content
            archive.writestr(f"word/{target}", whole)
            kind = f"{_OFFICE}/{_PREFIXES['r']}/{kind}"
            relations += f'<Relationship Id="{name}" Type="{kind}" Target="{target}"/>'
        references = "".join(
            f'<w:{n}Reference w:type="default" r:id="{n}"/>' for n in roots if n in parts
        )
        space = f"{_OFFICE}/package/2006/relationships"
        listing = f'<Relationships xmlns="{space}">{relations}</Relationships>'
        archive.writestr("word/_rels/document.xml.rels", listing)
        body += f"<w:sectPr>{references}</w:sectPr>"
        whole = f"<w:document {NAMES}><w:body>{body}</w:body></w:document>"
        archive.writestr("word/document.xml", whole)
    return Path(path)


def text_at(x, y, text, size=11, before=""):
    escaped = text.replace("\\", "\\\\").replace("(", "\\(").replace(")", "\\)")
    return f"q {before} BT /F {size} Tf {x} {y} Td ({escaped}) Tj ET Q\n"


def lines(*texts, x=72, y=700, step=24):
    return "".join(text_at(x, y - step * n, text) for n, text in enumerate(texts))


def pdf_file(path, *pages, annotations=""):
    font = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>"
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>",
        font,
    ]
    for page in pages:
        objects += [
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>"
            f"/Annots[{annotations}]/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(page)}>>\nstream\n{page}\nendstream",
        ]
    text, places = "%PDF-1.7\n", ""
    for number, own in enumerate(objects, 1):
        places += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{own}\nendobj\n"
    size = len(objects) + 1
    trailer = f"trailer<</Size {size}/Root 1 0 R>>\nstartxref\n{len(text)}\n%%EOF"
    text += f"xref\n0 {size}\n0000000000 65535 f \n{places}{trailer}"
    Path(path).write_bytes(text.encode("cp1252"))
    return Path(path)
