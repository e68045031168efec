"""Describes what a program can see of MeaningBERT. It runs on the release and on today's code."""

import argparse
import contextlib
import importlib
import inspect
import io
import json
import re
import warnings

PAIRS = (
    ["The cat sat on the mat.", "A dog ran.", "The old tree. A red house.", "Rain.", "The sun."],
    ["The cat sat on the mat. yes", "A dog ran. 0 0 0", "The old tree.", "Rain.", "A big city."],
)
_NOTICE = "The clinic opens at 8:30. Bring your card. Take 10 mcg daily, and never skip a dose."
BUNDLED_PAIRS = (
    [
        *["The harbour froze in January, so the fishing boats stayed in port."] * 3,
        _NOTICE,
        "é ﬁ 漢字 🙂",
    ],
    [
        "Fishing boats stayed in port because the harbour froze.",
        "The harbour froze.",
        "The harbour froze in March, so the boats stayed in port.",
        "Take 10 mg a day. The clinic opens at half past eight.",
        "e\u0301  fi\t漢\u00a0[MASK] \x00",
    ],
)
TRAINING = ["train", "rated.csv", "--backbone", "someone/backbone", "--epochs", "3"]
TRAINING += ["--learning-rate", "3e-3", "--lora-layers", "1", "--paragraphs", "0.1"]
MODULES = ("meaningbert", "meaningbert.scorer", "meaningbert.hints", "meaningbert.ray")
METHODS = ("score", "compute", "evaluate", "release_memory", "__call__")


def describe_interface():
    """Each public callable's parameters, and each command's arguments, with their defaults."""
    from meaningbert.cli.main import build_parser

    calls = {}
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            if callable(value := getattr(module, name)):
                calls[f"{module.__name__}.{name}"] = _parameters(value)
                for method in METHODS if inspect.isclass(value) else ():
                    if inspect.isfunction(found := getattr(value, method, None)):
                        calls[f"{module.__name__}.{name}.{method}"] = _parameters(found)
    commands = {
        name: {
            "/".join(action.option_strings) or action.dest: f"{action.nargs} {action.default!r}"
            for action in parser._actions
        }
        for action in build_parser()._actions
        if isinstance(action, argparse._SubParsersAction)
        for name, parser in action.choices.items()
    }
    return {"calls": calls, "commands": commands}


def observe():
    """Results of the public calls on the stored models, from inside the fixtures' folder."""
    import evaluate

    import meaningbert
    from meaningbert.cli.main import main

    def printed(*arguments):
        with contextlib.redirect_stdout(io.StringIO()) as output:
            assert main(arguments) == 0
        return output.getvalue()

    def metric(name, *model, against="references", **options):
        loaded = evaluate.load(meaningbert.metric_path(name), *model, against=against, **options)
        return loaded.compute(**{against: PAIRS[0]}, predictions=PAIRS[1])

    classes = ["entailment", "neutral", "contradiction"]
    systems = {"a": PAIRS[1], "b": PAIRS[1][::-1]}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        nli = meaningbert.NLIScorer("backbone", labels=classes)
        comparison = meaningbert.compare(PAIRS[0], systems, "lora")
        explanation = meaningbert.explain(PAIRS[0][2], PAIRS[1][2] + " No 3 dogs.", "lora", nli)
        result = meaningbert.MeaningBERTScorer("lora", max_length=12).compute(*PAIRS)
        seen = {
            "metric": metric("meaningbert", checkpoint="lora"),
            "options": metric(
                "meaningbert",
                checkpoint="full",
                against="sources",
                long_text="align",
                identical_is_100=True,
                engine="transformers",
            ),
            "nli": metric("nli", "backbone", labels=classes),
            "semscore": metric("semscore", "convergence"),
            "result": [
                result.scores,
                result.mean,
                result.truncated,
                result.blank,
                result.signature,
            ],
            "comparison": [
                comparison.to_dict(),
                comparison.systems,
                comparison.ids,
                comparison.scores,
            ],
            "latex": comparison.to_latex(),
            "explanation": explanation.to_dict(),
            "audit": meaningbert.audit("rated.csv", "lora", resamples=20),
            "classes": meaningbert.audit(model=lambda a, b: [len(text) / 2 for text in b]),
            "score --json": json.loads(
                printed("score", "pairs.jsonl", "--model", "lora", "--json")
            ),
        }
    return json.loads(without_versions(json.dumps(seen)))


def without_versions(text):
    names = "transformers:|tokenizers:|torch:|version:|sentencex-"
    return re.sub(rf"\b({names})\d[\w.]*", r"\1*", text)


def _parameters(function):
    return [
        [p.name, p.kind.name, None if p.default is p.empty else repr(p.default)]
        for p in inspect.signature(function).parameters.values()
    ]
