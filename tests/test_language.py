import pytest

from meaningbert.scoring.notices import language_notices
from meaningbert.text.inputs import check_rows
from meaningbert.text.language import foreign_language


@pytest.mark.parametrize(
    "text, code",
    [
        ("José has a résumé.", None),
        ("Zoë ate a crème brûlée.", None),
        ("Renée's fiancé is a sommelier.", None),
        ("The café serves crème brûlée.", None),
        ("Chloé is a naïve protégé.", None),
        ("Émile sent his résumé.", None),
        ("José a envoyé son résumé à la société.", "fr"),
        ("A híd zárva van a repedések miatt.", "hu"),
        ("Die Brücke ist für Fußgänger gesperrt.", "de"),
        ("Άνοιξε το αρχείο in the editor και αποθήκευσέ το.", "el"),
    ],
)
def test_accents_alone_make_no_foreign_language(text, code):
    assert foreign_language(text) == code


def test_the_notice_names_its_rows():
    texts = ["José has a résumé.", "Le pont a été fermé à cause de fissures."]
    rows = check_rows(texts, texts)
    assert "(fr) in 1 of the 2 rows tested (row 1)." in language_notices(rows)[0]
    assert "(line 3)" in language_notices(rows, lambda row: f"line {row + 2}")[0]
