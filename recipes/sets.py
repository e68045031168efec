"""The training sets, as rows with a rating or a range of acceptable scores, and a weight."""

import itertools
import random
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from meaningbert.auditing.controls import unrelated_pairs
from meaningbert.files.opening import open_table

Row = dict[str, Any]
Reader = Callable[[Path], Iterator[Row]]

# Classes are not ratings, so each kind of edit gets a wide range of acceptable scores.
DEMETR_RANGES = {
    **dict.fromkeys((28, 30, 31, 32), (100, 100)),  # case, spacing, final punctuation
    **dict.fromkeys((1, 15, 26, 27, 29), (80, 100)),  # typing errors
    **dict.fromkeys((3, 5, 17, 18, 21), (55, 92)),  # a detail lost or blurred
    **dict.fromkeys((9, 10, 11), (25, 65)),  # a name or a number replaced
    **dict.fromkeys((6, 22, 23, 24, 25), (40, 85)),  # a content word added or removed
    7: (0, 55),  # an antonym
    8: (0, 35),  # a negation
    20: (0, 35),  # shuffled words
}


def read(path: Path) -> list[Row]:
    return [values for _, values in open_table(path).records()]


def bounded(row: Row, low: float, high: float, weight: float) -> Row:
    return {**row, "low": low, "high": high, "weight": weight}


def sick(data: Path) -> Iterator[Row]:
    for row in read(data / "flips/sick.tsv"):
        related = float(row["relatedness"])
        if row["label"] == "contradiction":
            yield bounded(row, 0, 3, 1)
        elif row["label"] == "entailment":
            both_ways = row["entailment_BA"] == "B_entails_A"
            yield bounded(row, *((88, 100) if both_ways else (60, 90)), 0.7)
        else:
            # Without entailment, relatedness is a ceiling on the meaning that is shared.
            centre = 70 * (related / 100) ** 2
            yield bounded(row, max(0, round(centre - 12)), round(centre + 10), 0.4)


def rated(name: str, weight: float, without: str = "") -> Reader:
    """Sets with more raters for each pair, and finer ratings, get more weight."""
    return lambda data: (
        {**row, "weight": weight}
        for row in read(data / f"{name}.tsv")
        if row.get("subset") != without
    )


def classes(name: str, weight: float, **ranges: tuple[int, int]) -> Reader:
    return lambda data: (
        bounded(row, *ranges[row["label"]], weight) for row in read(data / f"{name}.tsv")
    )


def faithful(name: str, low: int, high: int, weight: float = 1) -> Reader:
    return lambda data: (bounded(row, low, high, weight) for row in read(data / f"{name}.tsv"))


def repeated(reader: Reader, times: int) -> Reader:
    def read_again(data: Path) -> Iterator[Row]:
        rows = list(reader(data))
        return iter(rows + [row for row in rows if row["split"] == "train"] * (times - 1))

    return read_again


def model_labelled(name: str, times: int) -> Reader:
    path = Path(__file__).with_name("model_labelled") / f"{name}.tsv"
    return repeated(lambda _: iter(read(path)), times)


def demetr(data: Path) -> Iterator[Row]:
    for row in read(data / "flips/demetr.tsv"):
        if limits := DEMETR_RANGES.get(int(row["perturbation"].split("_")[1][2:])):
            yield bounded(row, *limits, 0.5)


def same_subject(data: Path) -> Iterator[Row]:
    """Two hints for one question share a subject but say different things."""
    for a, b in itertools.pairwise(read(data / "hints/triviahg_human.tsv")):
        if a["question"] == b["question"] and a["hint"] != b["hint"]:
            yield bounded(
                {"source": a["hint"], "candidate": b["hint"], "split": "train"}, 0, 35, 0.3
            )


def other_subject(data: Path) -> Iterator[Row]:
    """Sentences of two articles share a style and nothing else."""
    rows = [row for row in read(data / "rewrites/wikisplit.tsv") if row["split"] == "train"]
    openings = [untokenised(row["candidate"].split(" . ")[0]) + "." for row in rows]
    for source, candidate in unrelated_pairs(openings, 1000, random.Random(0)):
        yield bounded({"source": source, "candidate": candidate, "split": "train"}, 0, 0, 2)


def wikisplit(data: Path) -> Iterator[Row]:
    """A third stay whole. The others lose a sentence, or get another's, and keep what is left."""
    rows, rng = read(data / "rewrites/wikisplit.tsv"), random.Random(0)
    for row in rows:
        source, candidate = (untokenised(row[side]) for side in ("source", "candidate"))
        row = {**row, "source": source, "candidate": candidate}
        sentences = re.split(r"(?<=[a-z0-9)]{2}\.) (?=[A-Z])", candidate)
        # These are edits to Wikipedia, and some add or remove facts.
        if len(sentences) != 2 or len(_content(source) ^ _content(candidate)) > 2:
            continue
        if (draw := rng.random()) < 0.33:
            yield bounded(row, 85, 100, 0.7)
            continue
        left = rng.choice(sentences[:1] * 2 + sentences[1:])
        words = set(re.findall(r"\w+", source.lower()))
        share = len(words & set(re.findall(r"\w+", left.lower()))) / len(words)
        rating = 10 + 80 * share
        if draw > 0.8:
            other = rng.choice([other for other in rows[:300] if other["split"] == row["split"]])
            left, rating = (
                f"{left} {untokenised(other['candidate'].split(' . ')[-1])}",
                rating - 15,
            )
        yield bounded({**row, "candidate": left}, round(rating - 4), round(rating + 4), 1)


def broken(data: Path) -> Iterator[Row]:
    """Sentences with runs of words cut out, as weak simplifiers leave them."""
    rng = random.Random(0)
    for row in read(data / "rewrites/wikisplit.tsv"):
        words = (source := untokenised(row["source"])).split()
        left = list(words)
        for _ in range(rng.randint(1, 3)):
            start = rng.randrange(len(left))
            del left[start : start + rng.randint(1, max(1, len(left) // 2))]
        centre = round(85 * (len(left) / len(words)) ** 1.5)
        cut = {"source": source, "candidate": " ".join(left), "split": row["split"]}
        yield bounded(cut, max(0, centre - 10), centre + 8, 0.7)


def lex_simple(data: Path) -> Iterator[Row]:
    for row in read(data / "rewrites/lex_simple.tsv"):
        is_citation = re.search(r"§|\bv\. |\(see|no\. ", row["source"])
        if not is_citation and row["source"] != row["candidate"]:
            yield bounded(row, 85, 100, 0.6)


def _content(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"\w{5,}|\d+", text.lower())}


def untokenised(text: str) -> str:
    text = re.sub(r"'' (.*?) ''", r'"\1"', text)
    return re.sub(r" (?=[,.;:)%]|'s\b)|(?<=[($]) ", "", text)
