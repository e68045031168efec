import contextlib
import errno
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

import psutil
import pytest
from doc_examples import example
from pytest import approx
from tiny_models import edit_config, sentences, write_model

from meaningbert import MeaningBERTScorer
from meaningbert.corpus import cluster
from meaningbert.corpus.journal import Journal
from meaningbert.scoring.nli import CLASSES

PARTIAL, OUTPUT = Path("out.jsonl.partial"), Path("out.jsonl")


def saved_work():
    with contextlib.suppress(FileNotFoundError):
        return PARTIAL.read_bytes()
    return b""


def while_progressing(process, until=None, patience=300):
    """Waits for `until()`, or else for the end. Only time in which no row is saved can run out, and
    only as the process and its children use or idle it away: waiting for a busy processor is free.
    """
    root, saved, spent, seen, pause = psutil.Process(process.pid), None, 0.0, {}, 0.1
    while not (found := until() if until else process.poll() is not None):
        assert not until or process.poll() is None, "the process ended too early"
        family, is_idle = [root], True
        with contextlib.suppress(psutil.Error):
            family += root.children(recursive=True)
        for member in family:
            with contextlib.suppress(psutil.Error):
                used = sum(member.cpu_times()[:2])
                spent, seen[member] = spent + used - seen.get(member, 0), used
                is_idle &= member.status() not in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
        spent += pause * is_idle
        if saved != (saved := saved_work()):
            spent = 0
        if spent > patience:
            for member in family:
                with contextlib.suppress(psutil.Error):
                    member.kill()
            pytest.fail("the process makes no progress")
        time.sleep(pause)
    return found


@pytest.fixture
def corpus(cli, tiny, scorer):
    class Corpus:
        arguments = ("score", "in.jsonl", "--model", str(tiny), "--output", str(OUTPUT))

        def write(self, count):
            self.texts = sentences(count, 1), sentences(count, 2)
            rows = enumerate(zip(*self.texts, strict=True))
            self.lines = [
                json.dumps({"n": n, "source": a, "rewrite": b}) + "\n" for n, (a, b) in rows
            ]
            Path("in.jsonl").write_text("".join(self.lines))

        def start(self, *more):
            process = subprocess.Popen(
                [sys.executable, "-m", "meaningbert", *self.arguments, *more]
            )
            while_progressing(process, lambda: b"scores" in saved_work())
            return process

        def check_output(self):
            rows = [json.loads(line) for line in OUTPUT.read_text().splitlines()]
            assert [row["n"] for row in rows] == list(range(len(self.lines)))
            assert [row["meaningbert"] for row in rows] == approx(
                scorer.score(*self.texts), abs=0.01
            )
            assert sorted(path.name for path in Path().iterdir()) == ["in.jsonl", "out.jsonl"]

    return Corpus()


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
@pytest.mark.slow
def test_resumes_after_a_signal(corpus, cli, stop):
    corpus.write(3000)
    process = corpus.start()
    process.send_signal(stop)
    assert process.wait() != 0 and not OUTPUT.exists()
    assert "Resuming after" in cli(*corpus.arguments).err
    corpus.check_output()


def test_full_disk_then_changed_input_or_signature(corpus, cli, monkeypatch):
    corpus.write(300)
    append = Journal._append

    def fill_up(journal, entry):
        append(journal, entry)
        if PARTIAL.stat().st_size > 3000:
            PARTIAL.write_bytes(PARTIAL.read_bytes()[:-40])
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Journal, "_append", fill_up)
        assert "same command to resume" in cli(*corpus.arguments).err
    assert "max_length:256 is now max_length:99" in cli(*corpus.arguments, "--max-length", 99).err
    corpus.write(301)
    assert "input has changed" in cli(*corpus.arguments).err
    assert not OUTPUT.exists()
    corpus.write(300)
    assert "Resuming after" in cli(*corpus.arguments).err
    corpus.check_output()


def test_a_broken_line_keeps_finished_work(corpus, cli, monkeypatch):
    corpus.write(100)
    Path("in.jsonl").write_text("".join([*corpus.lines[:60], "{oops\n", *corpus.lines[61:]]))
    run = cli(*corpus.arguments)
    assert run.status == 1 and "line 61" in run.err and not OUTPUT.exists()
    Path("in.jsonl").write_text("".join(corpus.lines[::-1]))
    assert "already scored have changed" in cli(*corpus.arguments).err
    corpus.write(100)
    scored, score = [], MeaningBERTScorer.score_rows
    with monkeypatch.context() as patch:
        patch.setattr(MeaningBERTScorer, "score_rows", lambda s, r: scored.extend(r) or score(s, r))
        cli(*corpus.arguments)
    assert len(scored) == 40
    corpus.check_output()


def test_someone_elses_partial_file_is_left_alone(corpus, cli):
    corpus.write(3)
    PARTIAL.write_text("my notes\n")
    assert cli(*corpus.arguments).status == 1
    assert PARTIAL.read_text() == "my notes\n"


@pytest.mark.heavy
def test_ray_loses_no_row_when_a_worker_is_killed(corpus):
    corpus.write(8000)
    process = corpus.start("--ray", "local", "--workers", "2")

    def both_workers():
        found = []
        for child in psutil.Process(process.pid).children(recursive=True):
            with contextlib.suppress(psutil.Error):
                found += [child] if "_ScoreChunk" in " ".join(child.cmdline()) else []
        return len(found) == 2 and found

    while_progressing(process, both_workers)[0].kill()
    assert PARTIAL.read_text().count("scores") < 8000 / 128 - 4, "the kill came too late to matter"
    while_progressing(process)
    assert process.returncode == 0
    corpus.check_output()


@pytest.mark.parametrize("stuck", ["import time; time.sleep(600)", "while True: pass"])
def test_a_wait_gives_up_on_a_process_that_is_stuck(stuck, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with (
        subprocess.Popen([sys.executable, "-c", stuck]) as process,
        pytest.raises(pytest.fail.Exception, match="no progress"),
    ):
        while_progressing(process, patience=0.3)


@pytest.mark.heavy
def test_a_row_that_kills_every_worker_is_named(tmp_path):
    script = """
import os
from meaningbert.corpus.cluster import RayCluster
from meaningbert.scoring.result import Result
from meaningbert.text.inputs import Row

class Fragile:
    signature, result_type = "fragile", Result
    def score_rows(self, rows):
        if any(row.prediction == "5" for row in rows):
            os._exit(1)
        return Result([1.0] * len(rows), [], [], self.signature)

rows = (Row(("a",), str(n)) for n in range(8))
list(RayCluster("local", 1, Fragile, Result).score(rows, 8, done=100))
"""
    with (log := tmp_path / "log").open("w") as errors:
        while_progressing(subprocess.Popen([sys.executable, "-c", script], stderr=errors))
    assert "died 4 times on rows 105 to 106" in log.read_text()


@pytest.mark.heavy
def test_check_runs_on_ray(tiny, tmp_path):
    nli = write_model(tmp_path / "nli", labels=3)
    edit_config(nli, id2label=dict(enumerate(CLASSES)))
    rows = "".join(f"Add {n} g.,Add {n + n % 2} g.\n" for n in range(12))
    (tmp_path / "a.csv").write_text(f"source,rewrite\n{rows}")
    options = "--model", tiny, "--nli-model", nli, "--ray", "local", "--workers", "1", "--json"
    command = [sys.executable, "-m", "meaningbert", "check", tmp_path / "a.csv", *options]
    run = subprocess.run(command, capture_output=True)
    assert run.returncode == 3 and json.loads(run.stdout)["passed"] == [True, False] * 6


@pytest.mark.heavy
def test_the_step_in_the_docs_own_pipeline():
    start = "from meaningbert.corpus.cluster import connect\nconnect('local', None)\n"
    end = "import json\nprint(json.dumps(scored.take_all()))"
    program = start + example("docs/large-corpora.md") + end
    rows = json.loads(subprocess.check_output([sys.executable, "-c", program]).splitlines()[-1])
    texts = ([row[side] for row in rows] for side in ("source", "rewrite"))
    expected = MeaningBERTScorer("open-small").score(*texts)
    assert rows and [row["meaningbert"] for row in rows] == approx(expected, abs=0.01)


@pytest.mark.parametrize(
    ("nodes", "workers", "expected"),
    [
        ([{"CPU": 2}] * 8, None, (8, 2, 0)),
        ([{"CPU": 16}, {}], None, (4, 4, 0)),
        ([{"CPU": 2}], None, (2, 1, 0)),
        ([{"CPU": 3}] * 2, 3, (3, 1, 0)),
        ([{"CPU": 64}, {"CPU": 2, "GPU": 1}], None, (1, 2, 1)),
        ([{"CPU": 8, "GPU": 2}], 3, (3, 2, 0.5)),
        ([{"memory": 1}], 5, (5, 1, 0)),
    ],
)
def test_ray_workers_fit_the_nodes(nodes, workers, expected):
    count, resources = cluster.plan(nodes, workers, use_gpus=True)
    assert (count, resources["num_cpus"], resources["num_gpus"]) == expected


def test_ray_leaves_the_device_and_the_proxy_alone_and_gives_up_with_a_reason(monkeypatch):
    ray, proxies = mock.MagicMock(), []
    ray.exceptions.GetTimeoutError = ray.get.side_effect = TimeoutError
    ray.nodes.return_value = [{"Alive": True, "Resources": {"CPU": 8, "GPU": 1}}]
    ray.init.side_effect = lambda *_, **__: proxies.append(dict(os.environ))
    monkeypatch.setattr(cluster, "require", lambda *_: ray)
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.delenv("http_proxy", raising=False)
    with pytest.raises(ValueError, match="No Ray worker had the model ready"):
        cluster.RayCluster("local", None, MeaningBERTScorer, MeaningBERTScorer.result_type)
    assert ray.remote()().remote.call_args.args[0] is MeaningBERTScorer
    assert (
        proxies[0]["http_proxy"].startswith("http://127.0.0.1")
        and "*" not in proxies[0]["no_proxy"]
    )
    assert "http_proxy" not in os.environ and os.environ["no_proxy"] == "*"
