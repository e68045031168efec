import ast
import html
import json
import os
import re
import subprocess
import sys
from importlib import metadata

import pytest
import yaml
from conftest import ROOT
from pytest import approx
from tiny_models import cached_backbone, sentences

from meaningbert import MeaningBERTScorer, metric_path
from meaningbert.models.catalog import CHECKPOINTS

# Runs as if only requirements.txt were installed.
HUB_USER = """
import json, os, sys
sys.modules.update(dict.fromkeys("meaningbert sentencex peft gradio py3langid pint".split()))
import evaluate
texts = dict(zip(("references", "predictions"), json.loads(sys.argv[1])))
names = ("large", "bundled")
results = {name: evaluate.load("someone/meaningbert", name).compute(**texts) for name in names}
try:
    evaluate.load("someone/meaningbert", "large", long_text="align")
except ImportError as error:
    results["without splitter"] = str(error)
ours, long = evaluate.load("someone/meaningbert", "bundled", max_length=24), ["The cat sat. " * 9]
try:
    ours.compute(references=long, predictions=long)
except ImportError as error:
    results["long, without splitter"] = str(error)
del sys.modules["sentencex"]
results["long"] = ours.compute(references=long, predictions=long)
results["align"] = evaluate.load("someone/meaningbert", long_text="align").compute(**texts)
print(json.dumps(results))
"""


@pytest.fixture(scope="module")
def backbone():
    return cached_backbone("bundled")


@pytest.mark.parametrize("kind", [[], ["--static"]], ids=["gradio", "static"])
@pytest.mark.heavy
def test_the_hub_copy_scores_without_the_package(backbone, hub, cli, tmp_path, kind):
    run = cli("export-space", "space", "--repo", "someone/meaningbert", *kind)
    assert run.out.startswith("hf upload someone/meaningbert space")
    hub.folders["spaces/someone/meaningbert"] = tmp_path / "space"
    (tmp_path / "hub-cache").mkdir()
    (tmp_path / "hub-cache" / backbone.name).symlink_to(backbone)
    texts = [" ".join(sentences(3, 1)), "The cat sat."], [" ".join(sentences(2, 1)), "A cat sat."]
    environment = os.environ | {
        "HF_ENDPOINT": hub.url,
        "HF_HOME": str(tmp_path / "home"),
        "HF_HUB_CACHE": str(tmp_path / "hub-cache"),
        "PYTHONPATH": "",
    }
    command = [sys.executable, "-c", HUB_USER, json.dumps(texts)]
    results = json.loads(subprocess.check_output(command, env=environment))
    installed = {
        "large": MeaningBERTScorer("large"),
        "align": MeaningBERTScorer("large", long_text="align"),
        "bundled": MeaningBERTScorer("bundled"),
    }
    for name, scorer in installed.items():
        assert results[name]["scores"] == approx(scorer.score(*texts), abs=0.01)
        assert results[name]["hashcode"] == scorer.compute(*texts).signature
    assert "pip install sentencex" in results["without splitter"]
    assert "pip install sentencex" in results["long, without splitter"]
    assert results["long"]["scores"][0] > 90 and results["long"]["truncated"] == []


def test_front_matter_and_refusals(cli, tmp_path):
    cli("export-space", "space", "--repo", "someone/meaningbert")
    front = yaml.safe_load((tmp_path / "space/README.md").read_text().split("---")[1])
    assert front["sdk_version"] == metadata.version("gradio")
    assert (tmp_path / "space" / front["app_file"]).is_file()
    assert "already exists" in cli("export-space", "space", "--repo", "someone/meaningbert").err
    assert "OWNER/meaningbert" in cli("export-space", "other", "--repo", "someone/else").err
    cli("export-space", "static", "--repo", "someone/meaningbert", "--static")
    front = yaml.safe_load((tmp_path / "static/README.md").read_text().split("---")[1])
    assert front["sdk"] == "static" and not (tmp_path / "static/app.py").exists()
    assert 'load("someone/meaningbert"' in (tmp_path / "static" / front["app_file"]).read_text()
    shipped = {name for name, checkpoint in CHECKPOINTS.items() if not checkpoint.location}
    assert {path.parent.name for path in tmp_path.glob("static/**/adapter.safetensors")} == shipped


@pytest.mark.slow
def test_the_card_shows_what_its_example_gives_and_the_manuals_figures(cli, tmp_path):
    cli("export-space", "space", "--repo", "someone/meaningbert", "--static")
    card = (tmp_path / "space/README.md").read_text()
    code, shown, citation = map(html.unescape, re.findall("<code>([^<]*)</code></pre>", card))
    exec(code.replace("someone/meaningbert", metric_path()), names := {})
    result, shown = names["result"], ast.literal_eval(shown)
    assert result.pop("hashcode").startswith(shown.pop("hashcode"))
    assert result == {key: approx(value, abs=0.1) for key, value in shown.items()}
    assert citation.startswith("@article") and citation in (ROOT / "README.md").read_text()
    manual = (ROOT / "docs/checkpoints.md").read_text()
    rows = (re.search(rf"^\| \**{start}.*", manual, re.M)[0] for start in ("Pearson", "Mean of"))
    measured = dict(zip(*([c.strip(" `*") for c in row.split("|")] for row in rows), strict=True))
    stated = re.findall("<td>(.*)</td><td>(.*)</td>", card)
    assert stated and set(stated) <= set(measured.items())
