"""Varied rewrites for `open-small`'s teacher to label, all made from openly licensed texts."""

import functools
import itertools
import random
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import sets
import torch
import transformers
from marked_rows import FITTED, OWN

from meaningbert.models import processor
from meaningbert.text.inputs import Pair
from meaningbert.text.sentences import split_sentences
from meaningbert.text.word_overlap import FUNCTION_WORDS, stems

Reader = Callable[[Path], Iterator[Pair]]

# Both are under Apache-2.0. Their slips are like those of real rewriting systems.
WRITER, WORD_GUESSER = "google/flan-t5-base", "google-bert/bert-base-cased"
_PROMPTS = (
    "Paraphrase this sentence: {}",
    "Rewrite this in simpler words: {}",
    "{}\nWrite a shorter sentence that says the same.",
    "{}\nSay this in another way.",
    "Summarize for a child: {}",
)
_RESTARTS = ("It is", "It was", "He was", "They", "This", "It")
_JOINT = re.compile(
    r"[,;:] | (?=(?:and|but|which|who|that|when|while|because|after|before|in|with|for|from|by|as"
    r"|at|on|to|if|than) )| (?=\()"
)


def real(*names: str) -> Reader:
    def reader(data: Path) -> Iterator[Pair]:
        rows = [row for name in names for row in sets.read(data / f"{name}.tsv")]
        for row in _shuffled([row for row in rows if row["split"] == "train"]):
            if row.get("subset") != "formality":
                yield sets.untokenised(row["source"]), sets.untokenised(row["candidate"])

    return reader


@functools.cache
def loose_rewrites(data: Path) -> list[Pair]:
    """Faithful rewrites that share few words with their sources."""
    own = [row for name in ("passages", "details") for row in sets.read(OWN / f"{name}.tsv")]
    pairs = [
        (row["source"], row["candidate"])
        for row in own
        if row["split"] == "train" and float(row.get("rating") or row.get("low") or 100) >= 85
    ]
    medical = [*real("errors/medical_translations")(data)][:450]
    others = real("flips/demetr_paraphrases")(data), real("domains/yamshchikov")(data)
    return _shuffled([*pairs, *medical, *others[0], *[*others[1]][:150]])


@functools.cache
def sentences(data: Path) -> list[str]:
    shares = {
        "rewrites/wikisplit": 1800,
        "flips/paws": 500,
        "errors/medical_translations": 700,
        "errors/post_edits": 400,
        "rewrites/lex_simple": 200,
        "flips/demetr_paraphrases": 300,
    }
    texts = [pair[0] for name, most in shares.items() for pair in [*real(name)(data)][:most]]
    return _shuffled([text for text in dict.fromkeys(texts) if 9 < text.count(" ") < 32])


def shortened(data: Path) -> Iterator[Pair]:
    """Clauses are lost from a copy, from a split sentence or from a loose rewrite."""
    rng = random.Random(0)
    copies = [(text, text) for text in sentences(data)[-350:]]
    split = [*real("rewrites/wikisplit")(data)][-250:]
    for source, rewrite in _shuffled([*copies, *split, *loose_rewrites(data)]):
        yield source, _without_clauses(rewrite, rng)


def on_one_subject(data: Path) -> Iterator[Pair]:
    """Different sentences of one abstract or summary, which say overlapping things."""
    found = []
    for pair in real("errors/medical_paragraphs")(data):
        one, other = ([text[a:b] for a, b in split_sentences(text)] for text in pair)
        found += [(a, b) for m, a in enumerate(one) for n, b in enumerate(other) if m != n]
    found += [(row["source"], row["candidate"]) for row in sets.same_subject(data)]
    shared = {pair: (stems(pair[0]) & stems(pair[1])) - FUNCTION_WORDS for pair in found}
    return iter(_shuffled([pair for pair, words in shared.items() if len(words) >= 3]))


def written(data: Path) -> Iterator[Pair]:
    """A small language model's paraphrases and simplifications, good and bad."""
    rng, (tokenizer, model) = random.Random(0), _model(WRITER, "AutoModelForSeq2SeqLM")
    for start in range(0, len(sentences(data)), 192):
        texts, pairs = sorted(sentences(data)[start : start + 192], key=len), list[Pair]()
        for batch in (texts[n : n + 48] for n in range(0, len(texts), 48)):
            prompts = [rng.choice(_PROMPTS).format(text) for text in batch]
            inputs = tokenizer(prompts, return_tensors="pt", padding=True)
            outputs = model.generate(**inputs, do_sample=True, top_k=40, max_new_tokens=36)
            rewrites = tokenizer.batch_decode(outputs, skip_special_tokens=True)
            pairs += zip(batch, rewrites, strict=True)
        yield from _shuffled(pairs)


def words_replaced(data: Path) -> Iterator[Pair]:
    """Rare words give way to a masked model's guesses, as in lexical simplification."""
    rude = [(source, source) for source, _ in real("rewrites/paradetox")(data)][-330:]
    copies = [(text, text) for text in sentences(data)[-750:-350]]
    pairs = _shuffled([*rude, *copies, *loose_rewrites(data)[-200:]])
    return _with_guessed_words(pairs, 0.3, (1, 1, 2, 2, 3), random.Random(0))


def _with_guessed_words(
    pairs: list[Pair], cut_share: float, counts: tuple[int, ...], rng: random.Random
) -> Iterator[Pair]:
    tokenizer, model = _model(WORD_GUESSER, "AutoModelForMaskedLM")
    for source, rewrite in pairs:
        if rng.random() < cut_share:
            rewrite = _without_clauses(rewrite, rng)
        words = re.findall(r"\w+|\W+", rewrite)
        places = [n for n, word in enumerate(words) if word.isalpha() and len(word) > 3]
        rarity = {n: sum(tokenizer.encode(words[n])) * rng.random() for n in places}
        if not (count := rng.choice(counts)):
            yield source, rewrite
            continue
        chosen = sorted(sorted(places, key=rarity.__getitem__)[-count:])
        masked = "".join(tokenizer.mask_token if n in chosen else w for n, w in enumerate(words))
        # With the unmasked text beside it, the model guesses near synonyms.
        inputs = tokenizer(*[rewrite][: rng.random() < 0.6], masked, return_tensors="pt")
        with torch.inference_mode():
            logits = model(**inputs).logits[inputs.input_ids == tokenizer.mask_token_id]
        for place, best in zip(chosen, logits.topk(12).indices, strict=True):
            guesses = tokenizer.convert_ids_to_tokens(best)
            new = [g for g in guesses if g.isalpha() and stems(g) != stems(words[place])]
            words[place] = rng.choice(new[:2]) if new else words[place]
        yield source, "".join(words)


def reworded(data: Path) -> Iterator[Pair]:
    """People's ratings of these are coarse or few, so the teacher adds its own."""
    rng, pairs = random.Random(0), [*real("domains/strap", "domains/sts_rewrites")(data)]
    cut = [(source, _without_clauses(rewrite, rng)) for source, rewrite in pairs]
    return iter(_shuffled([*dict.fromkeys([*pairs, *cut])]))


def crossed(_: Path) -> Iterator[Pair]:
    """Two model-written rewrites of one source, or the source and a shortened rewrite."""
    rng, pairs = random.Random(0), list[Pair]()
    rows = [
        row for name in ("styles", "graded", "everyday") for row in sets.read(OWN / f"{name}.tsv")
    ]
    rows = [row for row in rows if row["split"] == "train" and row.get("domain") != "plain"]
    for source, group in itertools.groupby(rows, lambda row: row["source"]):
        best, *others = (r["candidate"] for r in sorted(group, key=lambda r: -float(r["rating"])))
        pairs += [(best, other) for other in others]
        pairs += [(source, _without_clauses(text, rng)) for text in (source, best, best)]
    return iter(_shuffled([*dict.fromkeys(pairs)]))


def simplified(data: Path) -> Iterator[Pair]:
    """As older simplifiers do: a sentence is split, cut and given commoner words at once."""
    rng = random.Random(1)
    split = [*real("rewrites/wikisplit")(data)][1800:-250]
    pairs = [(source, rewrite if rng.random() < 0.6 else source) for source, rewrite in split]
    return _with_guessed_words(_shuffled(pairs), 0.7, (0, 0, 1, 1, 2), rng)


def _plain_rewrites() -> list[Pair]:
    rows = sets.read(OWN / "styles.tsv")
    return [(row["source"], row["candidate"]) for row in rows if row["domain"] == "plain"]


def plain(_: Path) -> Iterator[Pair]:
    """Free, faithful simplifications with a few words or clauses changed."""
    rng = random.Random(2)
    return _with_guessed_words(_shuffled(_plain_rewrites() * 5), 0.4, (0, 0, 1, 1, 2), rng)


def garbled(data: Path) -> Iterator[Pair]:
    """As small neural simplifiers do: words are lost, moved, repeated or wrongly put in."""
    rng, texts = random.Random(0), sentences(data)[1500:2700]
    split = [*real("rewrites/wikisplit")(data)][:400]
    for source, rewrite in _shuffled([*zip(texts, texts, strict=True), *split, *_plain_rewrites()]):
        words = (_without_clauses(rewrite, rng) if rng.random() < 0.3 else rewrite).split()
        for _ in range(rng.choice((1, 1, 2, 3))):
            start, size = rng.randrange(max(1, len(words))), rng.choice((1, 1, 2, 3, 5))
            other, kind = rng.randrange(max(1, len(words))), rng.random()
            if kind < 0.4:
                del words[start : start + size]
            elif kind < 0.55:
                words[start : start + size] = words[other : other + size]
            elif kind < 0.7:
                moved, words[start : start + size] = words[start : start + size], []
                words[other:other] = moved
            elif kind < 0.85:
                words[start : start + 1] = [rng.choice(rng.choice(texts).split())]
            elif start:
                words[start - 1] = f"{words[start - 1].rstrip(',.')}. {rng.choice(_RESTARTS)}"
        yield source, " ".join(words)


def marked(data: Path) -> Iterator[Pair]:
    """The rows that fit `check`'s heads."""
    return (row.texts for part in FITTED.values() for row in part.rows(data) if not any(row.before))


def _without_clauses(text: str, rng: random.Random) -> str:
    edges = [0, *(joint.start() for joint in _JOINT.finditer(text)), len(text.rstrip(". "))]
    clauses = [text[start:end] for start, end in itertools.pairwise(edges)]
    if len(clauses) < 2:
        return text
    count = rng.randint(1, max(1, 2 * len(clauses) // 3))
    start = len(clauses) - count if rng.random() < 0.45 else rng.randint(0, len(clauses) - count)
    left = "".join(clauses[:start] + clauses[start + count :]).lstrip(",;: ")
    return f"{left[:1].upper()}{left[1:]}."


def _model(name: str, kind: str) -> tuple[Any, Any]:
    torch.manual_seed(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    dtype = torch.bfloat16 if processor.has_bfloat16() else torch.float32
    return tokenizer, getattr(transformers, kind).from_pretrained(
        name, use_safetensors=True, dtype=dtype
    )


def _shuffled(items: list[Any]) -> list[Any]:
    return random.Random(0).sample(items, len(items))


class Kind(NamedTuple):
    """How many pairs to take, and the most words in one, since the teacher is slow."""

    read: Reader
    pairs: int
    words: int = 58


KINDS = {
    "shortened": Kind(shortened, 1920),
    "detoxified": Kind(real("rewrites/paradetox"), 576),
    "on_one_subject": Kind(on_one_subject, 480),
    "written": Kind(written, 1440, 64),
    "words_replaced": Kind(words_replaced, 912),
    "translated": Kind(real("errors/post_edits", "errors/medical_translations"), 1920),
    "restyled": Kind(real("domains/yamshchikov", "errors/request_paraphrases"), 960, 48),
    "split": Kind(real("rewrites/wikisplit"), 480),
    "marked": Kind(marked, 10_000, 90),
    "crossed": Kind(crossed, 1440),
    "simplified": Kind(simplified, 1200, 66),
    "plain": Kind(plain, 480, 76),
    "garbled": Kind(garbled, 1536, 62),
    "reworded": Kind(reworded, 960),
}
