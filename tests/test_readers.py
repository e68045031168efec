"""What each reader takes as content, as form and as set aside. No model runs."""

import gzip
import html
import random
import string
import zipfile
import zlib
from pathlib import Path

import pypdfium2
import pytest
from made_documents import (
    lines,
    paragraph,
    pdf_file,
    picture,
    run,
    table,
    text_at,
    word_file,
)
from without_models import counts_as_unchanged, judged

from meaningbert.checking.evidence.sentences import read_sentences
from meaningbert.documents.reading import read_document

FILES = Path(__file__).with_name("documents")


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def text_file(name, text):
    Path(name).write_text(text, "utf-8")
    return Path(name)


def texts_of(path):
    return [own.text for own in read_sentences(read_document(path))]


def said(*paths):
    return list(map(str, judged(*map(read_document, paths)).verdict.findings))


def is_same(*paths):
    return counts_as_unchanged(*map(read_document, paths))


@pytest.mark.parametrize("name", ["before.docx", "before.pdf"])
def test_word_and_pdf_give_the_sentences_of_the_markdown_they_were_made_from(name):
    def structure(path):
        found = read_sentences(read_document(path))
        rows = [(own.text, own.block.kind, *(p.text for p in own.parents)) for own in found]
        return [[text.replace("’", "'") for text in row] for row in rows]

    assert structure(FILES / name) == structure(FILES / "before.md")


def field(instruction, *result, data=""):
    mark = '<w:r><w:fldChar w:fldCharType="{}">{}</w:fldChar></w:r>'
    shown = mark.format("separate", "") + "".join(result) if result else ""
    code = f"<w:r><w:instrText>{instruction}</w:instrText></w:r>"
    return (
        mark.format("begin", f"<w:ffData>{data}</w:ffData>") + code + shown + mark.format("end", "")
    )


def math(name, **parts):
    inner = "".join(
        f"<m:{key}><m:r><m:t>{text}</m:t></m:r></m:{key}>" for key, text in parts.items()
    )
    return f"<m:oMath><m:{name}>{inner}</m:{name}></m:oMath>"


RAISED = '<w:vertAlign w:val="superscript"/>'
CHOICES = (
    '<w:ddList><w:result w:val="1"/><w:listEntry w:val="red"/><w:listEntry w:val="tan"/></w:ddList>'
)
MERGED = "<w:tc><w:tcPr><w:vMerge/></w:tcPr><w:p/></w:tc>"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (paragraph("It is ", math("f", num="a+b", den="2")), ["It is (a+b)/2"]),
        (paragraph(math("sSup", e="x", sup="2"), " or ", math("rad", e="y")), ["x^2 or √y"]),
        (paragraph("Pay ", field("REF fee", run("$5"))), ["Pay $5"]),
        (
            paragraph(field("FORMCHECKBOX", data="<w:checkBox><w:checked/></w:checkBox>"), " Yes"),
            ["☒ Yes"],
        ),
        (paragraph("It is ", field("FORMDROPDOWN", data=CHOICES)), ["It is tan"]),
        (paragraph(field('HYPERLINK "https://a.example/"', run("Go"))), ["Go (https://a.example)"]),
        (
            paragraph("10", run("-", RAISED), run("3", RAISED), " on the 1", run("st", RAISED)),
            ["10^-3 on the 1st"],
        ),
        (
            paragraph("Do ", run("not ", "<w:vanish/>"), run("go", '<w:strike w:val="0"/>')),
            ["Do go"],
        ),
        (paragraph('<w:r><w:sym w:font="Wingdings" w:char="F0FC"/></w:r>', " Paid"), ["✓ Paid"]),
        (paragraph("A", f"<w:moveFrom>{run('b')}</w:moveFrom><w:ins>{run('c')}</w:ins>"), ["Ac"]),
        (paragraph("Pay ", properties="<w:rPr><w:del/></w:rPr>") + paragraph("now."), ["Pay now."]),
        (table(["Name", "Ann"], ["Pay", "$5"]), ["Name: Ann", "Pay: $5"]),
        (table(["1", "", "3"], ["1", "3", ""]), ["1, –, 3", "1, 3"]),
        (
            table(["A", "B", "C"], ["x", "1", "2"], [MERGED, "", "4"]),
            ["A: x, B: 1, C: 2", "A: x, C: 4"],
        ),
        (table(["A", "B", "C"], ["x", "1", ""]), ["A: x, B: 1", "C"]),
    ],
)
def test_word_is_read_as_the_page_shows_it(body, expected):
    assert texts_of(word_file("a.docx", body)) == expected


def test_a_style_can_hide_text_and_tracked_changes_are_accepted():
    styles = '<w:style w:styleId="A"><w:rPr><w:vanish/></w:rPr></w:style>'
    styles += '<w:style w:styleId="B"><w:basedOn w:val="A"/></w:style>'
    body = paragraph("Do ", run("not ", '<w:rStyle w:val="B"/>'), "go.")
    assert texts_of(word_file("a.docx", body, styles=styles)) == ["Do go."]
    assert texts_of(FILES / "tracked.docx")[:2] == ["The fee is $40 a year.", "Keep 10^3 copies."]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.txt", "1. Go\n2. On\n7. Up", ["Go", "On", "7. Up"]),
        ("a.md", "1. Go\n1. On\n1. Up", ["Go", "On", "Up"]),
        ("a.html", "<p>A ~~b~~ *c* &lt;s&gt;<p>D", ["A ~~b~~ *c* <s>", "D"]),
        ("a.html", "<script>'<p><!--'</script><p>Go <s>not</s> on.", ["Go on."]),
        (
            "a.html",
            "<style>p .x{display:none}</style><p>Do <b class=x>not</b> go<div class=x>Hi",
            ["Do go", "Hi"],
        ),
        ("a.html", "<p>Do <i style='display: none'>not</i> go 10<sup>-3</sup>", ["Do go 10^-3"]),
        ("a.html", "<p><input type=checkbox checked> Pay <input value=$5>", ["☒ Pay $5"]),
        ("a.html", "<p>Pick <select><option>A<option selected>B</select>", ["Pick B"]),
        ("a.html", "<ol start=12><li>died</ol><ol><li>Go<li>Stop</ol>", ["12. died", "Go", "Stop"]),
        (
            "a.html",
            "<table><tr><th>A<th>B<tr><td rowspan=2>x<td>1<tr><td>2<tr><td colspan=2>All</table>",
            ["A: x, B: 1", "A: x, B: 2", "All"],
        ),
        (
            "a.txt",
            "Use <s>, ~~this~~ &amp; </s> or a\\*b.",
            ["Use <s>, ~~this~~ &amp; </s> or a\\*b."],
        ),
        (
            "a.md",
            "Use <name> and <s> ~5 or ~6 in `a\n b`.",
            ["Use <name> and <s> ~5 or ~6 in a b."],
        ),
        ("a.md", "[Note]: Urgent\n\nSee [it][1].\n\n[1]: a/b", ["[Note]: Urgent", "See it (a/b)."]),
    ],
)
def test_each_text_format_has_its_own_parser(name, text, expected):
    assert texts_of(text_file(name, text)) == expected


@pytest.mark.parametrize(
    ("text", "old", "new", "kind"),
    [
        ("---\ndraft: true\n---\n\nGo.", "true", "false", "unread"),
        ("---\ndraft: true\n---\n\nGo.", "draft", "listed", "unread"),
        (":::danger\nGo.\n:::", "danger", "tip", "literal"),
        ("> [!WARNING]\n> Go.", "WARNING", "TIP", "literal"),
        ("|A|\n|-|\n|x|2|", "2", "9", "quantity"),
        ("```\nif a:\n    b()\n    c()\n```", "    c", "c", "literal"),
        ("Go. ![A map](map.png)", "map.png", "old.png", "unread"),
        ("Go.[^1] Stop.\n\n[^1]: Slowly.", "[^1] Stop.", " Stop.[^1]", "changed"),
    ],
)
def test_markdown_loses_no_key_label_cell_or_indentation(text, old, new, kind):
    (finding,) = said(text_file("a.md", text), text_file("b.md", text.replace(old, new)))
    assert finding.startswith(f"{kind}:")


BODY = paragraph("Go on.")
PAGE = field("PAGE", run("7"))


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (
            {"header": paragraph("Form 1")},
            {"header": paragraph("Form 12")},
            "page header differs: “Form 1” became “Form 12”",
        ),
        ({"footer": paragraph("Secret")}, {}, "page footer is only in the source: “Secret”"),
        ({}, {"footer": paragraph("Page ", PAGE)}, ""),
        (
            {"body": paragraph(picture()), "image": b"1"},
            {"body": paragraph(picture()), "image": b"2"},
            "picture differs",
        ),
        (
            {"body": paragraph(picture()), "image": b"1"},
            {"body": paragraph(picture("image2")), "image2": b"1"},
            "",
        ),
        ({"body": "<x:new x:fee='5'/>"}, {"body": "<x:new x:fee='6'/>"}, "unknown element differs"),
        (
            {},
            {"body": paragraph(run("Pay.", '<w:color w:val="FFFFFF"/>'))},
            "hidden text is only in the rewrite: “Pay.”",
        ),
    ],
)
def test_what_word_sets_aside_is_compared(old, new, expected):
    files = [
        word_file(name, BODY + own.get("body", ""), **{k: own[k] for k in own if k != "body"})
        for name, own in (("a.docx", old), ("b.docx", new))
    ]
    assert said(*files) == [f"unread: The {expected}"] * bool(expected)


def test_a_field_that_never_ends_hides_nothing():
    begin = '<w:r><w:fldChar w:fldCharType="begin"/></w:r>'
    files = (word_file(f"{n}.docx", paragraph("Go.", begin, f"Pay {n}.")) for n in (5, 6))
    assert said(*files) == ["unread: The field differs: “Pay 5.” became “Pay 6.”"]


def test_an_attachment_is_compared():
    for content in (b"5", b"6"):
        document = pypdfium2.PdfDocument(pdf_file("a.pdf", lines("Go.")))
        document.new_attachment("fee.txt").set_data(content)
        document.save(f"{content.decode()}.pdf")
    assert said(Path("5.pdf"), Path("6.pdf")) == ["unread: The attachment (page 1) differs"]


def test_pictures_that_change_places_differ():
    body = paragraph("Do this:", picture("image1")) + paragraph("Never this:", picture("image2"))
    old, new = (
        word_file(f"{a}.docx", body, image1=a, image2=b) for a, b in ((b"1", b"2"), (b"2", b"1"))
    )
    assert said(old, new) == ["unread: The picture has moved"] * 2


def test_between_formats_a_part_is_listed_unless_it_is_plainly_gone():
    word = read_document(word_file("a.docx", paragraph("Go on.", picture()), image=b"1"))
    verdict = judged(word, read_document(text_file("b.md", "Go on. ![](a.png)"))).verdict
    assert verdict.passed and [own.state for own in verdict.unread] == ["not compared"] * 2
    assert said(Path("a.docx"), text_file("b.md", "Go on.")) == [
        "unread: The picture is only in the source"
    ]


def test_scripts_drawings_and_frames_of_a_page_are_compared():
    page = "<p>Go.<script>fee = 5</script><svg><rect y=5 /></svg><iframe src=5.html></iframe>"
    found = said(text_file("a.html", page), text_file("b.html", page.replace("5", "6")))
    assert [own.split()[2] for own in found] == ["script", "drawing", "embedded"]


PROSE = [
    "The hall may be hired on any weekday, and the key is kept by the warden next door.",
    "A deposit of $50 is paid in advance, and is returned if the floor is left clean.",
]
WHOLE = lines(*PROSE)


def wrapped(text, width):
    import textwrap

    return textwrap.wrap(text, width)


def numbered(pages, header=""):
    return [
        text_at(72, 760, header) + page + text_at(280, 40, f"Page {n} of {len(pages)}")
        for n, page in enumerate(pages, 1)
    ]


NARROW = [wrapped(text, 32) for text in PROSE]


@pytest.mark.parametrize(
    "pages",
    [
        [lines(*NARROW[0], step=13) + lines(*NARROW[1], x=320, step=13)],
        ["q 0 1 -1 0 780 0 cm " + WHOLE + "Q"],
        [WHOLE + text_at(0, 0, "DRAFT", 60, "0.8 g 0.7 0.7 -0.7 0.7 200 300 cm")],
        numbered(
            [lines(*NARROW[0][:2], step=13), lines(NARROW[0][2], *NARROW[1], step=13)], "Hall rules"
        ),
        [lines(*"123456", x=40, step=13) + lines(*NARROW[0], *NARROW[1], step=13)],
        [lines(f"1.1 {PROSE[0]}", f"(a) {PROSE[1]}")],
        ["0.9 g 60 660 500 60 re f 0 g 60 650 m 560 650 l S " + WHOLE],
    ],
    ids=["columns", "rotated", "watermark", "furniture", "line numbers", "labels", "shading"],
)
def test_the_same_words_in_another_layout_are_unchanged(pages):
    laid_out, word = pdf_file("b.pdf", *pages), word_file("a.docx", "".join(map(paragraph, PROSE)))
    for plain in (word, pdf_file("a.pdf", WHOLE), text_file("a.md", "\n\n".join(PROSE))):
        assert is_same(plain, laid_out) and is_same(laid_out, plain)


@pytest.mark.parametrize(
    ("page", "annotations", "expected"),
    [
        (
            text_at(72, 700, "Do")
            + text_at(90, 700, "not", before="1 g")
            + text_at(108, 700, "go."),
            "",
            ["Do go."],
        ),
        (lines("Pay $5.", "Go.") + "1 g 70 695 60 20 re f", "", ["Go."]),
        (lines("Pay $5.", "Go."), "<</Subtype/StrikeOut/Rect[70 695 130 715]>>", ["Go."]),
        (text_at(72, 700, "Pay $5.", before="0 0 9 9 re W n") + lines("Go.", y=600), "", ["Go."]),
        (lines("Pay $5.", "Go.") + text_at(700, 700, "Off the page."), "", ["Pay $5.", "Go."]),
        (
            text_at(90, 700, "I agree."),
            "<</Subtype/Widget/FT/Btn/AS/Yes/Rect[72 698 84 710]>>",
            ["☒ I agree."],
        ),
        (lines("The total is:") + text_at(72, 60, "950"), "", ["The total is:", "950"]),
    ],
)
def test_a_pdf_is_read_as_the_page_shows_it(page, annotations, expected):
    assert texts_of(pdf_file("a.pdf", page, annotations=annotations)) == expected


def test_what_a_pdf_sets_aside_is_compared():
    def bars(height):
        return WHOLE + f"0 0 1 rg 100 300 40 {height} re f 160 300 40 90 re f"

    assert said(pdf_file("a.pdf", bars(50)), pdf_file("b.pdf", bars(70))) == [
        "unread: The drawing (page 1) differs"
    ]
    old, new = (pdf_file(f"{n}.pdf", *numbered([WHOLE, lines("Go.")], f"Form {n}")) for n in (7, 8))
    assert said(old, new) == ["unread: The page header (page 1) differs: “Form 7” became “Form 8”"]


def grid(*rows):
    return "".join(
        text_at(72 + 120 * column, 700 - 20 * number, text)
        for number, row in enumerate(rows)
        for column, text in enumerate(row)
        if text
    )


def test_a_partner_never_puts_a_pdfs_cells_back_in_their_place():
    rows = [
        ["Plan", "Adults", "Children"],
        ["Basic", "$5", "$7"],
        ["Gold", "$9", ""],
        ["Top", "$7", "$5"],
    ]
    word = word_file("a.docx", table(*rows))
    assert is_same(word, pdf_file("b.pdf", grid(*rows)))
    assert is_same(word, pdf_file("b.pdf", grid(*rows[:2]), grid(rows[0], *rows[2:])))
    for number, row in (
        (1, ["Basic", "$7", "$5"]),
        (2, ["Gold", "", "$9"]),
        (0, ["Plan", "Children", "Adults"]),
    ):
        assert not is_same(word, pdf_file("b.pdf", grid(*rows[:number], row, *rows[number + 1 :])))
    assert said(word, pdf_file("b.pdf", grid(rows[0], ["Basic", "$6", "$7"], *rows[2:]))) == [
        "quantity: $5 became $6"
    ]


def test_text_near_a_pages_edge_is_content():
    pdf = pdf_file("a.pdf", lines("Go.") + text_at(72, 45, "Pay $5.") + text_at(500, 15, "1/1"))
    assert texts_of(pdf) == ["Go.", "Pay $5."]


def test_cells_that_repeat_at_a_pages_edge_are_no_header():
    pages = [f"1 0 0 1 0 40 cm {grid([name, 'Open'], ['Go', name])}" for name in ("Al", "Bo", "Cy")]
    assert " ".join(texts_of(pdf_file("a.pdf", *pages))).count("Open") >= 3


def test_small_print_that_only_looks_like_a_footnote_stays_in_its_place():
    pdf = pdf_file("a.pdf", WHOLE + text_at(72, 200, "14 Days are allowed.", 8), WHOLE)
    assert texts_of(pdf)[2] == "14 Days are allowed." and is_same(pdf, pdf)


def test_a_number_is_not_joined_over_a_lines_end():
    pdf = pdf_file("b.pdf", lines("Room 1", "5 people attend.", step=13))
    assert not is_same(word_file("a.docx", paragraph("Room 15 people attend.")), pdf)


def as_markdown(title, prose, items, cells, note):
    rows = ["|".join(["", *row, ""]) for row in (cells[:3], ["-"] * 3, cells[3:])]
    listed = "".join(f"- {item}\n" for item in items)
    return f"# {title}\n\n{prose}[^1]\n\n{listed}\n" + "\n".join(rows) + f"\n\n[^1]: {note}\n"


def as_html(*parts):
    title, prose, items, cells, note = (
        html.escape(own) if isinstance(own, str) else list(map(html.escape, own)) for own in parts
    )
    rows = "<tr><th>" + "<th>".join(cells[:3]) + "<tr><td>" + "<td>".join(cells[3:])
    return f"<h1>{title}</h1><p>{prose}<ul><li>{'<li>'.join(items)}</ul><table>{rows}</table>{note}"


def as_word(path, title, prose, items, cells, note):
    def plain(text):
        return paragraph(run(text))

    body = plain(prose) + "".join(map(plain, items))
    body += table(
        *([f"<w:tc>{plain(own)}</w:tc>" for own in row] for row in (cells[:3], cells[3:]))
    )
    body += paragraph("End", '<w:r><w:footnoteReference w:id="2"/></w:r>')
    notes = f'<w:footnote w:id="2">{plain(note)}</w:footnote>'
    return word_file(path, body, header=plain(title), footnotes=notes)


def as_pdf(path, title, prose, items, cells, note):
    first = text_at(72, 720, title, 16) + lines(*wrapped(prose, 40), y=690, step=13)
    first += lines(*(f"• {item}" for item in items), y=500)
    return pdf_file(path, first, grid(cells[:3], cells[3:]) + text_at(72, 50, note))


WRITERS = {
    "md": lambda path, *parts: text_file(path, as_markdown(*parts)),
    "txt": lambda path, *parts: text_file(path, as_markdown(*parts)),
    "html": lambda path, *parts: text_file(path, as_html(*parts)),
    "docx": as_word,
    "pdf": as_pdf,
}
WORDS = (
    "fee Plan days 12 3.5 $40 10% -7 +2 <5 a/b x=1 (new) 1) 2. #4 & £9 it's 5°C no, go. why? A B:"
)
SIGNS = string.ascii_letters + string.digits + "$%+-<>=/&?!.,:()£°§"


@pytest.mark.parametrize("kind", WRITERS)
@pytest.mark.slow
def test_changing_any_visible_letter_digit_or_sign_is_never_counted_as_unchanged(kind):
    rng = random.Random(kind)

    def written(name, texts, kind=kind):
        parts = texts[0], texts[1], texts[2:4], texts[4:10], texts[10]
        return read_document(WRITERS[kind](f"{name}.{kind}", *parts))

    for _ in range(12):
        sizes = [2, 22, 3, 3, *[1] * 6, 3]
        texts = [
            " ".join([rng.choice(["Top", "Key"]), *rng.choices(WORDS.split(), k=n)]) for n in sizes
        ]
        assert counts_as_unchanged(written("a", texts), written("b", texts))
        for number, text in enumerate(texts):
            place = rng.choice([n for n, letter in enumerate(text) if letter != " "])
            edited = text[:place] + rng.choice(SIGNS.replace(text[place], "")) + text[place + 1 :]
            changed = [*texts[:number], edited, *texts[number + 1 :]]
            for partner in dict.fromkeys([kind, "md"]):
                pair = written("a", texts, partner), written("b", changed)
                assert not counts_as_unchanged(*pair), (text, edited)


@pytest.mark.slow
def test_files_that_cannot_be_read_say_why(cli):
    from PIL import Image

    Image.new("L", (300, 300)).save("scan.pdf")
    for name in ("before.pdf", "before.docx"):
        Path(f"cut{Path(name).suffix}").write_bytes((FILES / name).read_bytes()[:3000])
    Path("locked.docx").write_bytes(b"\xd0\xcf\x11\xe0" + bytes(600))
    Path("huge.pdf").write_bytes(b"%PDF-1.4\nstream\n" + zlib.compress(bytes(21 << 20), 1))
    with zipfile.ZipFile("huge.docx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/document.xml", bytes(201 << 20))
    word_file("long.docx", paragraph("word " * 2_200_000))
    word_file("many.docx", "<w:p/>" * 1_000_001)
    word_file("deep.docx", "<w:sdt>" * 1100 + "</w:sdt>" * 1100)
    text_file("deep.html", "<div>" * 1100)
    text_file("wide.html", "<table>" + "<tr><td colspan=1000>a<td>b" * 1100)
    text_file("long.md", "word " * 300_000)
    causes = {"scan.pdf": "OCR", "cut.pdf": "damaged", "cut.docx": "damaged", "huge.pdf": "20 MB"}
    causes |= {"huge.docx": "200 MB", "locked.docx": "encrypted", FILES / "locked.pdf": "encrypted"}
    causes |= dict.fromkeys(("long.docx", "long.md"), "1,000,000 characters")
    causes |= dict.fromkeys(("many.docx", "wide.html"), "1,000,000 elements")
    for name, cause in (causes | dict.fromkeys(("deep.docx", "deep.html"), "nested")).items():
        done = cli("check", FILES / "before.md", name)
        assert done.status == 1 and str(name) in done.err and cause in done.err, done.err


@pytest.mark.slow
def test_an_endless_line_is_refused_while_it_is_read(cli):
    # Members of a gzip file may follow each other, so this unpacks to 3 GB.
    Path("a.csv.gz").write_bytes(gzip.compress(b"a" * (10 << 20)) * 300)
    assert "line 1" in (error := cli("check", "a.csv.gz").err) and "over the limit" in error
