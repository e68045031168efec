"""The rows that fit and choose `check`'s heads, each with the words that changed, if known."""

import difflib
import json
import random
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from sets import Row, read

from meaningbert.text.inputs import Pair
from meaningbert.text.sentences import Span, split_sentences
from meaningbert.text.word_overlap import FUNCTION_WORDS, stems
from meaningbert.text.words import split_words

OWN = Path(__file__).with_name("model_labelled")
Marks = list[Span] | None


class Marked(NamedTuple):
    """A side's `marks` are None if nobody said. A premise starts with its `before`."""

    texts: Pair
    faulty: bool
    marks: tuple[Marks, Marks] = (None, None)
    before: Pair = ("", "")

    def mirrored(self) -> "Marked":
        return Marked(self.texts[::-1], self.faulty, self.marks[::-1], self.before[::-1])


Reader = Callable[[Path], Iterator[Marked]]


def faithful(source: str, rewrite: str) -> Marked:
    return Marked((source, rewrite), False, ([], []))


def labelled(name: str, *splits: str) -> Reader:
    """A set of real rewrites, with people's labels and the words that they marked."""

    def reader(data: Path) -> Iterator[Marked]:
        for row in _rows(data, f"errors/{name}", *splits):
            if row["label"] == "keep":
                yield faithful(row["source"], row["candidate"])
            elif row["label"] == "reverse":
                marks = _marks(row["source_spans"]), _marks(row["candidate_spans"])
                yield Marked((row["source"], row["candidate"]), True, marks)

    return reader


def rated(rows: Callable[[Path], list[Row]], keep_from: int, reverse_to: int) -> Reader:
    def reader(data: Path) -> Iterator[Marked]:
        for row in rows(data):
            if float(row["rating"]) >= keep_from:
                yield faithful(row["source"], row["candidate"])
            elif float(row["rating"]) <= reverse_to:
                yield Marked((row["source"], row["candidate"]), True)

    return reader


def summaries(data: Path) -> Iterator[Marked]:
    """Of a summary, the one sentence that was edited in one place."""
    for row in labelled("summary_edits", "dev")(data):
        sides = [[text[a:b] for a, b in split_sentences(text)] for text in row.texts]
        edited = [pair for pair in zip(*sides, strict=False) if pair[0] != pair[1]]
        if len(edited) == 1 and len(sides[0]) == len(sides[1]):
            marks = _differences(*edited[0])
            if not row.faulty:
                yield faithful(*edited[0])
            elif max(map(len, marks)) == 1:
                yield Marked(edited[0], True, marks)


def paws(data: Path) -> Iterator[Marked]:
    for row in _rows(data, "flips/paws", "train"):
        texts = row["source"], row["candidate"]
        yield faithful(*texts) if row["label"] == "paraphrase" else Marked(texts, True)


def demetr(data: Path) -> Iterator[Marked]:
    """Each edit is set against a loose paraphrase of the sentence that it was made to."""
    plain = {
        r["source"]: r["candidate"] for r in _rows(data, "flips/demetr_paraphrases", "train", "dev")
    }
    yield from (faithful(*pair) for pair in plain.items())
    for row in _rows(data, "flips/demetr", "train", "dev"):
        number = int(row["perturbation"].split("_")[1][2:])
        if row["source"] in plain and number in (3, 5, 6, 7, 8, 9, 11, 19, 21, 25):
            yield _edited(plain[row["source"]], row["source"], row["candidate"])


def passages(_: Path) -> Iterator[Marked]:
    rng, last = random.Random(0), None
    for line in read(OWN / "passages.tsv"):
        follows = last and last["passage"] == line["passage"] and rng.random() < 0.4
        before = (last["source"], last["candidate"]) if last and follows else ("", "")
        yield faithful(line["source"], line["candidate"])._replace(before=before)
        old, new = line[rng.choice(("harm", "other_harm"))][1:-1].split("] → [")
        harmed = line["candidate"].replace(old, new)
        yield _edited(line["source"], line["candidate"], harmed)._replace(before=before)
        last = line


# Each phrase of marked.tsv is `{N words}` on both sides. `{N words|wrong words}` gives a harmful
# replacement, and a phrase with none can be left out.
_PHRASE = re.compile(r"\{(\d) ?([^|}]*)(?:\|([^}]*))?\}")


def phrases(_: Path) -> Iterator[Marked]:
    rng = random.Random(0)
    for line in read(OWN / "marked.tsv"):
        sides = line["source"], line["candidate"]
        before = line.get("before") or ""
        rows = [faithful(*(_filled(side, "", False)[0] for side in sides))]
        for number, _, wrong in _PHRASE.findall(sides[1]):
            harmed = 1 if wrong or rng.random() < 0.55 else 0
            (a, lost), (b, new) = (_filled(sides[n], number, n == harmed) for n in (0, 1))
            rows.append(Marked((a, b), True, (lost, new)))
        yield from (row._replace(before=(before, before)) for row in rows)


_DETAIL = re.compile(
    r",? (?:in|for|with|during|after|before|by|from|at|because|when|if|which|including|while"
    r"|without|using|based on|according to)(?: [\w%-]+){2,9}(?=[,.;]( |$))"
)
_CERTAINTY = (
    *(("may|might|could", "will"), ("must|have to|has to", "should"), ("should", "must")),
    *(("will", "may"), ("can", "must"), ("must|should", "can"), ("and", "or"), ("or", "and")),
    ("usually|often|sometimes|probably|mainly|only|possibly|generally|mostly", ""),
)


def constructed(data: Path) -> Iterator[Marked]:
    """Omissions, additions and changes of certainty, made in loose faithful paraphrases."""
    rng = random.Random(0)
    readers = (labelled("medical_translations", "train", "dev"), demetr, passages, MODEL_RATED)
    loose = dict(row.texts for reader in readers for row in reader(data) if not row.faulty)
    for source, rewrite in loose.items():
        harmed = [rewrite[: m.start()] + rewrite[m.end() :] for m in _DETAIL.finditer(rewrite)]
        for old, new in _CERTAINTY:
            word = re.search(rf" ({old})(?= (?!not)[a-z])", rewrite)
            if (
                word
                and f" {word[1]} " in source
                and (new not in ("or", "and") or rng.random() < 0.2)
            ):
                harmed.append(rewrite.replace(f"{word[0]} ", f" {new} " if new else " ", 1))
        for text in rng.sample(harmed, min(2, len(harmed))):
            if (row := _edited(source, rewrite, text)).marks[0]:
                yield row.mirrored() if rng.random() < 0.4 else row


_SAME_CERTAINTY = (
    *(("may", "might"), ("must", "have to"), ("have to", "must"), ("should", "ought to")),
    *(("usually", "normally"), ("often", "frequently"), ("only", "just"), ("mostly", "mainly")),
    *(("probably", "most likely"), ("sometimes", "at times"), ("and", "as well as")),
)


def near_copies(_: Path) -> Iterator[Marked]:
    """One word of certainty or scope is changed, or is put in other words, and all else stays."""
    rng = random.Random(0)
    names = ("passages", "everyday", "details", "styles")
    for text in dict.fromkeys(row["source"] for name in names for row in read(OWN / f"{name}.tsv")):
        for old, new in (*_CERTAINTY, *_SAME_CERTAINTY):
            word = re.search(rf" ({old})(?= (?!not)[a-z])", text)
            if word and rng.random() < (0.15 if old == "and" else 1 if not new else 0.5):
                edited = text.replace(f"{word[0]} ", f" {new} " if new else " ", 1)
                is_same = (old, new) in _SAME_CERTAINTY
                row = faithful(text, edited) if is_same else _edited(text, text, edited)
                yield row.mirrored() if rng.random() < 0.3 else row


def framing_sentences() -> list[tuple[str, str]]:
    """Each with its role. Ordinary sentences of the passages are content as well."""
    written = [(row["text"].replace("\\n", " "), row["role"]) for row in read(OWN / "framing.tsv")]
    ordinary = [
        row["candidate"] for name in ("passages", "everyday") for row in read(OWN / f"{name}.tsv")
    ]
    return written + [(text, "content") for text in random.Random(0).sample(ordinary, 140)]


def _rows(data: Path, name: str, *splits: str) -> list[Row]:
    return [row for row in read(data / f"{name}.tsv") if row["split"] in splits]


def _marks(cell: str) -> Marks:
    return [(start, end) for start, end, _ in json.loads(cell)] if cell else None


def _differences(one: str, other: str) -> tuple[list[Span], list[Span]]:
    spans = split_words(one), split_words(other)
    old, new = ([t[a:b].lower() for a, b in s] for t, s in zip((one, other), spans, strict=True))
    edits = [e for e in difflib.SequenceMatcher(None, old, new).get_opcodes() if e[0] != "equal"]
    return (
        [(spans[0][i][0], spans[0][j - 1][1]) for _, i, j, _, _ in edits if i < j],
        [(spans[1][i][0], spans[1][j - 1][1]) for _, _, _, i, j in edits if i < j],
    )


def _edited(source: str, rewrite: str, harmed: str) -> Marked:
    """The source's words are known where it shares those that the edit took out."""
    removed, new = _differences(rewrite, harmed)
    lost: list[Span] = []
    for start, end in removed:
        own = stems(rewrite[start:end])
        wanted = (own - FUNCTION_WORDS - stems(harmed)) or own
        found = [(a, b) for a, b in split_words(source) if stems(source[a:b]) & wanted]
        span = (found[0][0], found[-1][1]) if found else (0, 0)
        is_compact = span[1] - span[0] <= 1.4 * (end - start) + 3
        if len(found) < 0.7 * len(wanted) or not is_compact:
            return Marked((source, harmed), True, (None, new))
        lost.append(span)
    return Marked((source, harmed), True, (lost, new))


def _filled(template: str, number: str, harmed: bool) -> tuple[str, list[Span]]:
    text, marks, place = "", [], 0
    for phrase in _PHRASE.finditer(template):
        text += template[place : phrase.start()]
        words, place = (
            (phrase[3] or "") if harmed and phrase[1] == number else phrase[2],
            phrase.end(),
        )
        text = text if words and words[0] not in ",;." else text.rstrip()
        marks += [(len(text), len(text) + len(words))] * bool(words and phrase[1] == number)
        text += words
    text = (text + template[place:]).lstrip(", ")
    return text[0].upper() + text[1:], marks


MODEL_RATED = rated(
    lambda _: [row for n in ("details", "everyday", "graded") for row in read(OWN / f"{n}.tsv")],
    90,
    70,
)


class Part(NamedTuple):
    """A set, how many faithful and faulty rows to draw from it, and the most words in a pair."""

    read: Reader
    faithful: int
    faulty: int
    words: int = 90

    def rows(self, data: Path) -> list[Marked]:
        rows = list({row.texts: row for row in self.read(data)}.values())
        rows = [
            r
            for r in rows
            if r.texts[0] != r.texts[1] and " ".join(r.texts).count(" ") < self.words
        ]
        random.Random(0).shuffle(rows)
        return [
            *[row for row in rows if not row.faulty][: self.faithful],
            *[row for row in rows if row.faulty][: self.faulty],
        ]


# Only sets whose stated licence allows commercial use, and this project's own.
FITTED = {
    "medical_translations": Part(labelled("medical_translations", "train", "dev"), 290, 130),
    "post_edits": Part(
        rated(lambda data: _rows(data, "errors/post_edits", "train"), 92, 60), 120, 120
    ),
    "request_paraphrases": Part(labelled("request_paraphrases", "train"), 170, 170),
    "summary_edits": Part(summaries, 70, 110, 70),
    "paws": Part(paws, 60, 60, 45),
    "demetr": Part(demetr, 170, 260, 55),
    "passages": Part(passages, 280, 280),
    "model_rated": Part(MODEL_RATED, 220, 140),
    "constructed": Part(constructed, 0, 330, 65),
    "marked": Part(phrases, 400, 1000, 120),
    "near_copies": Part(near_copies, 90, 190, 50),
}
# These choose the settings and are never fitted.
CHOOSING = {
    "llm_simplifications": Part(labelled("llm_simplifications", "train", "dev"), 170, 170),
    "paper_revisions": Part(labelled("paper_revisions", "dev"), 110, 110),
    "news_translations": Part(labelled("news_translations", "train", "dev"), 70, 70, 75),
    "talk_translations": Part(labelled("talk_translations", "train", "dev"), 60, 60),
    "multicochrane": Part(
        rated(lambda data: _rows(data, "domains/multicochrane", "dev"), 85, 60), 70, 70
    ),
}
