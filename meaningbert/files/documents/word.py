"""Reads a Word file as Markdown, with its tracked changes accepted."""

import re
import zipfile
from pathlib import Path

from ...basics.extras import require
from .kinds import MOST_BYTES, OLD_OFFICE

_STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name='List Bullet'] => ul > li:fresh
p[style-name='List Number'] => ol > li:fresh
p[style-name='Source Code'] => pre:separator('\\n')
r[style-name='Verbatim Char'] => code
p[style-name='toc 1'] => !
p[style-name='toc 2'] => !
p[style-name='toc 3'] => !
"""


def read_word(path: Path, name: str) -> str:
    mammoth, soups, markdownify = (
        require(m, "documents") for m in ("mammoth", "bs4", "markdownify")
    )
    with path.open("rb") as file:
        if file.read(4) == OLD_OFFICE:
            raise ValueError(
                f"{name} is encrypted, or an old .doc file. Save it as .docx with no password."
            )
        try:
            size = sum(member.file_size for member in zipfile.ZipFile(file).infolist())
            no_picture = mammoth.images.img_element(lambda image: {})
            options = {"external_file_access": False, "include_embedded_style_map": False}
            converted = size <= MOST_BYTES and mammoth.convert_to_html(
                file, style_map=_STYLES, convert_image=no_picture, **options
            )
        except Exception as error:  # the parsers raise many kinds on a broken file
            raise ValueError(
                f"{name} is damaged, or is not a Word file ({error}). Save it again as .docx."
            ) from None
    if not converted:
        raise ValueError(f"{name} unpacks to over the limit of {MOST_BYTES >> 20} MB. Split it.")
    page = soups.BeautifulSoup(converted.value, "html.parser")
    has_pictures = bool(page.img)
    for link in page.select('a[href^="#footnote"], a[href^="#endnote"], img'):
        (link.parent if link.parent.name == "sup" else link).extract()
    for note in page.select('li[id^="footnote"], li[id^="endnote"]'):
        note.name = note.parent.name = "div"
    for link in page.select('a[href^="#"]'):
        link.unwrap()
    converter = markdownify.MarkdownConverter(
        heading_style="atx",
        bullets="-",
        escape_underscores=False,
        sup_symbol="<sup>",
        table_infer_header=True,
    )
    for text in page.find_all(string=re.compile(r"\|")):
        if text.find_parent("table"):
            text.replace_with(text.replace("|", "\\|"))
    if not (text := converter.convert_soup(page).strip()) and has_pictures:
        raise ValueError(f"{name} has only pictures, as a scan does. Run OCR on it first.")
    return text + "\n"
