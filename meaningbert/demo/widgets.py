"""Pieces of HTML that the demo's tabs share. All text in them is escaped."""

from html import escape

from ..charts import ACCENT, axis

# What the scorers and readers raise for a visitor's mistake or a missing model.
EXPECTED_ERRORS = (ValueError, TypeError, ImportError)


def gauge(score: float, title: str) -> str:
    return (
        f'<div class="gauge"><div class="reading"><span>{escape(title)}</span>'
        f'<b>{score:.1f}</b></div><div class="track" role="meter" aria-valuemin="0" '
        f'aria-valuemax="100" aria-valuenow="{score:.1f}" aria-label="{escape(title)}">'
        f'<div style="width:{score:.1f}%;background:{ACCENT}"></div></div>{axis()}</div>'
    )


def notice(text: object, kind: str = "warning") -> str:
    role = "alert" if kind == "failure" else "status"
    return f'<div class="notice {kind}" role="{role}">{escape(str(text))}</div>'


def notices(texts: list[str]) -> str:
    """A scorer's notices, with the advice for programmers put in the page's terms."""
    advice = "pass long_text='align' (--long-text align)"
    return "".join(notice(text.replace(advice, "tick “Align long texts”")) for text in texts)


def signature(text: str) -> str:
    return f'<p class="signature">{escape(text)}</p>'
