"""`check --git`, its annotations and its hook, on real repositories."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from doc_examples import ROOT, blocks
from made_documents import paragraph, word_file
from test_document_files import write

RULES = "# Rules\n\nThe gate shuts at 9 pm.\n\nDogs must stay on a lead.\n\nPay the rent in May.\n"
FEES = "# Fees\n\nA plot costs $40.\n\nA shed costs $10.\n\nWater is free.\n"


def git(*arguments):
    identity = "-c", "user.name=Test", "-c", "user.email=test@example.org"
    subprocess.run(["git", *identity, *arguments], check=True, capture_output=True)


def commit():
    git("add", "-A")
    git("commit", "-m", "Save")


@pytest.fixture
def repository(cli, tmp_path, monkeypatch):
    git("init", "-b", "main", "repository")
    monkeypatch.chdir("repository")
    write({"docs/rules.md": RULES, "docs/fees.md": FEES, "old.md": "Go.\n", "run.py": "1"})
    word_file("docs/letter.docx", paragraph("Pay $5."))
    commit()


def test_edits_renames_new_and_deleted_pages_from_any_folder(repository, cli, judges, monkeypatch):
    git("checkout", "-b", "edits")
    write(
        {"docs/rules.md": "\n" + RULES.replace("Dogs must stay on a lead.\n\n", ""), "run.py": "2"}
    )
    commit()
    Path("docs/fees.md").unlink()
    Path("old.md").unlink()
    write(
        {"docs/-prices $(x).md": FEES.replace("$10", "$12"), "docs/news.md": "We have bees now.\n"}
    )
    word_file("docs/letter.docx", paragraph("Pay $6."))
    index = Path(".git/index").read_bytes()
    monkeypatch.chdir("docs")
    run = cli("check", "--git", "main", *judges)
    for message in (
        "FAIL  docs/-prices $(x).md (renamed from docs/fees.md)",
        "-prices $(x).md:5: quantity: $10 became $12",
        "rules.md:4: dropped: Left out: “Dogs must stay on a lead.”",
        "quantity: $5 became $6",
        "dropped: ../old.md was deleted",
        "pass  docs/news.md (new)",
        "1 of 5 documents pass",
    ):
        assert run.status == 3 and message in run.out
    assert Path("../.git/index").read_bytes() == index
    facts = json.loads(
        cli("check", "--git", "main", "rules.md", "../old.md", *judges, "--json").out
    )
    assert [own["rewrite_file"] for own in facts["files"]] == ["rules.md", "../old.md"]
    accepted = "--accepted", "../ok.json", *judges
    assert cli("check", "--git", "main", *accepted, "--accept-all").status == 0
    monkeypatch.chdir("..")
    assert cli("check", "--git", "main", "--accepted", "ok.json", *judges).status == 0


def test_with_no_text_changed_no_model_is_loaded(repository, cli):
    run = cli(
        "check",
        "--git",
        "main",
        "--model",
        "./nowhere",
        "--junit",
        "../r.xml",
        "--output",
        "../o.csv",
    )
    assert (run.status, run.out) == (0, "No document has changed.\n")
    git("mv", "docs/fees.md", "prices.md")
    assert cli("check", "--git", "main", "--model", "./nowhere").status == 0


def test_errors_name_the_fix(repository, cli, monkeypatch, tmp_path):
    assert "Name a branch, a tag or a commit" in cli("check", "--git", "mian").err
    assert "knows no revision" in cli("check", "--git=--output=written").err
    assert (
        not Path("written").exists()
        and "Check the path" in cli("check", "--git", "main", "doc").err
    )
    write({"old.md": "Stop.\n"})
    commit()
    git("clone", "--depth", "1", Path.cwd().as_uri(), "../shallow")
    monkeypatch.chdir("../shallow")
    assert "fetch-depth: 0" in cli("check", "--git", "HEAD~1").err
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    assert "not in a git working tree" in cli("check", "--git", "main").err


def test_annotations_keep_text_from_starting_a_command(repository, cli, judges, monkeypatch):
    text = "Add 5 g or 100%0A of\n::stop-commands::x ##[error]it.\n"
    write({"docs/a,b:\n::c.txt": text})
    commit()
    write({"docs/a,b:\n::c.txt": text.replace("5 g", "6 g")})
    monkeypatch.chdir("docs")
    run = cli("check", "--git", "main", *judges, "--format", "github")
    (line,) = [own for own in (run.out + run.err).splitlines() if own.lstrip().startswith("::")]
    properties, message = re.fullmatch("::error ([^:]*)::(.*)", line).groups()
    assert properties.split(",")[:2] == ["file=docs/a%2Cb%3A%0A%3A%3Ac.txt", "line=1"]
    assert message.startswith("5 g became 6 g%0A") and "100%250A" in message and "##[" not in line


@pytest.mark.slow
def test_the_hook_with_the_real_pre_commit(repository, tmp_path):
    git("init", "-b", "main", hooks := tmp_path / "hooks")
    shutil.copy(ROOT / ".pre-commit-hooks.yaml", hooks)
    git("-C", hooks, "add", "-A")
    git("-C", hooks, "commit", "-m", "Save")
    # `language: system` takes this installation, where pre-commit would make a new one.
    hook = {"id": "meaningbert", "language": "system", "additional_dependencies": []}
    hook["args"] = ["--model", "open-small"]
    config = {"repos": [{"repo": str(hooks), "rev": "main", "hooks": [hook]}]}
    write({".pre-commit-config.yaml": json.dumps(config)})
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    variables = os.environ | {"PRE_COMMIT_HOME": str(tmp_path / "cache"), "PATH": path}
    subprocess.run(["pre-commit", "install"], env=variables, check=True)

    def commit_with_the_hook():
        git("add", "-A")
        command = ["git", "-c", "user.name=T", "-c", "user.email=t@example.org", "commit", "-mSave"]
        return subprocess.run(command, env=variables, capture_output=True, text=True)

    assert commit_with_the_hook().returncode == 0
    write({"docs/fees.md": FEES.replace("$40", "$60")})
    done = commit_with_the_hook()
    assert done.returncode == 1 and "docs/fees.md:3: quantity: $40 became $60" in done.stderr


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_the_documented_workflow_is_valid():
    (workflow,) = (own for own in blocks("docs/pull-requests.md", "yaml") if "jobs:" in own)
    subprocess.run(["actionlint", "-"], input=workflow, text=True, check=True)
