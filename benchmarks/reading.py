"""Time and memory to read and match long documents, in each format. No model runs.

python benchmarks/reading.py
"""

import random
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

from meaningbert.documents.reading import read_document

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from made_documents import lines, paragraph, pdf_file, word_file
from without_models import judged

SENTENCES_A_PAGE = 25
WORDS = "the tenant owner pays keeps gate shed rent water key plot must may each before after"


def written(path: Path, pages: int, fee: int) -> Path:
    rng = random.Random(0)
    count = pages * SENTENCES_A_PAGE
    texts = [f"Rule {n} says {' '.join(rng.choices(WORDS.split(), k=12))}." for n in range(count)]
    texts[count // 2] = f"The fee is ${fee}."
    if path.suffix == ".pdf":
        starts = range(0, count, SENTENCES_A_PAGE)
        return pdf_file(path, *(lines(*texts[n : n + SENTENCES_A_PAGE]) for n in starts))
    if path.suffix == ".docx":
        return word_file(path, "".join(map(paragraph, texts)))
    path.write_text(("<p>" if path.suffix == ".html" else "\n\n").join(texts))
    return path


def main(folder: Path) -> None:
    for kinds in ("md md", "html html", "docx docx", "docx pdf", "pdf pdf"):
        figures = []
        for pages in (20, 200):
            paths = [written(folder / f"{n}.{k}", pages, n) for n, k in enumerate(kinds.split())]
            start = time.process_time()
            (finding,) = judged(*map(read_document, paths)).verdict.findings
            seconds = time.process_time() - start
            assert finding.message == "$0 became $1"
            tracemalloc.start()
            judged(*map(read_document, paths))
            figures.append(
                f"{pages} pages {seconds:.2f} s, {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB"
            )
            tracemalloc.stop()
        print(f"{kinds}: {'; '.join(figures)}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
