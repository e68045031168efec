"""The calls that commit 2f13788 added. They run on that release and on today's code."""

import contextlib
import io
import json
import warnings
from pathlib import Path
from xml.etree import ElementTree

from release.surface import BUNDLED_PAIRS, PAIRS, without_versions

CHECKING = ["check", "pairs.jsonl", "--model", "full", "--output", "checked.jsonl"]
MOVED_CLAUSE = (
    "Marta keeps bees on the roof and sells honey at the market. Her bakery opens at six.",
    "Marta keeps bees on the roof. She sells honey at the market, and her bakery opens at six.",
)
# Verdicts may improve, so these are rows that any judge must get right.
SOURCES = ["Take 10 mcg daily.", ["Owls hunt at night.", "The shop opens at nine."], "It rains."]
REWRITES = ["Take 10 mg a day.", "The shop opens at nine.", ""]


def shipped_scores(name):
    import meaningbert

    scorer = meaningbert.MeaningBERTScorer(name, long_text="align")
    texts = [[*side, text] for side, text in zip(BUNDLED_PAIRS, MOVED_CLAUSE, strict=True)]
    seen = {"align": [scorer.score(*texts), without_versions(scorer.signature)]}
    scorer = meaningbert.MeaningBERTScorer(name)
    return seen | {"truncate": [scorer.score(*texts), without_versions(scorer.signature)]}


def observe_check():
    """From inside a folder that may be written to."""
    import meaningbert

    result = meaningbert.check(SOURCES, REWRITES, "open-large", ["dropped"])
    facts, finding = result.to_dict(), result.findings[0][0]
    names = ("kind", "message", "source", "rewrite", "source_text", "rewrite_text", "allowed")
    meaningbert.assert_meaning_kept("We meet at 14:30.", "We meet at 2:30 pm.")
    reward = meaningbert.reward("text", "open-large", allow=(), copy_penalty=0.5, nli_model=None)
    rows = (json.dumps({"source": a, "rewrite": b}) for a, b in zip(SOURCES, REWRITES, strict=True))
    Path("rows.jsonl").write_text("\n".join(rows))
    flags = "--json", "--junit", "r.xml", "--output", "o.jsonl", "--max-failures", "1"
    status, printed = run("check", "rows.jsonl", "--allow", "dropped", *flags)
    junit = ElementTree.parse("r.xml")
    later = [node for own in junit.iterfind(".//testcase/properties") for node in own.iter()]
    seen = {
        "result": [result.passed, result.references, result.scores, bool(result)],
        "finding": [getattr(finding, name) for name in names],
        "to_dict": {key: facts[key] for key in facts if key != "hashcode"},
        "signature": dict.fromkeys(field.split(":")[0] for field in result.signature.split("|")),
        "reward": [reward.__name__, reward(completions=["It rains.", ""], text=["It rains."] * 2)],
        "command": [status, dict.fromkeys(json.loads(printed))],
        "columns": dict.fromkeys(json.loads(Path("o.jsonl").read_text().splitlines()[0])),
        "junit": [[n.tag, dict.fromkeys(n.attrib)] for n in junit.iter() if n not in later],
    }
    return json.loads(json.dumps(seen))


def observe_ranking():
    """From inside the first release's fixtures."""
    import meaningbert

    systems = {"a": PAIRS[1], "b": PAIRS[1][::-1], "c": PAIRS[0]}
    for name, texts in systems.items():
        Path(f"{name}.txt").write_text("\n".join(texts))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        compared = meaningbert.compare(PAIRS[0], systems, "lora", rank=True)
    files = "--references", "c.txt", "--predictions", "a.txt", "b.txt", "c.txt"
    status, printed = run("compare", *files, "--model", "lora", "--rank", "--json")
    seen = {"call": compared.to_dict(), "command": [status, json.loads(printed)]}
    return json.loads(without_versions(json.dumps(seen)))


def run(*arguments):
    from meaningbert.cli.main import main

    with contextlib.redirect_stdout(io.StringIO()) as output:
        return main(arguments), output.getvalue()
