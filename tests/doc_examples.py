"""Finds the code in the docs."""

import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
FOLDERS = ("docs", "metrics/*", "recipes")
PAGES = [ROOT / "README.md", *(p for own in FOLDERS for p in sorted(ROOT.glob(f"{own}/*.md")))]


def blocks(page, language):
    text = (ROOT / page).read_text("utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def example(page, url=""):
    """A page's one Python example, aimed at the test's own server."""
    (code,) = blocks(page, "python")
    assert "assert" in code
    return re.sub(r"http://127\.0\.0\.1:\d+", url, code)


def shown_runs(page):
    """Each `bash` block's arguments for meaningbert, and the `console` block right after it."""
    pattern = r"^```bash\n[^`]*?meaningbert ([^`]*)```\n\n```console\n(.*?)^```"
    found = re.findall(pattern, page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    return [(command.replace("\\\n", " "), shown) for command, shown in found]
