import os
import signal
import threading
from collections import namedtuple
from pathlib import Path

ROOT = Path(__file__).parent.parent
os.environ |= {
    "HF_UPDATE_DOWNLOAD_COUNTS": "0",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "GRADIO_ANALYTICS_ENABLED": "False",
    "PYTHONPATH": os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")])),
}
if "PYTEST_XDIST_WORKER" in os.environ:  # the workers already use the cores
    os.environ.setdefault("OMP_NUM_THREADS", "1")

# Fixtures import torch for themselves, so that the process that directs the workers stays small.
import huggingface_hub.constants  # noqa: E402
import huggingface_hub.file_download  # noqa: E402
import hypothesis  # noqa: E402
import pytest  # noqa: E402
from servers import Hub, serving  # noqa: E402

import meaningbert  # noqa: E402

pytest_plugins = ["memory"]
# A background job ignores Ctrl-C, and so would the processes that the tests interrupt.
if threading.current_thread() is threading.main_thread():
    signal.signal(signal.SIGINT, signal.default_int_handler)
hypothesis.settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=list(hypothesis.HealthCheck),
)
hypothesis.settings.load_profile("quick")
Run = namedtuple("Run", "status out err")


@pytest.fixture(scope="session", autouse=True)
def own_cache_of_prepared_models(tmp_path_factory):
    # The Hub's cache follows the same variable, and must stay where it is.
    os.environ.setdefault("HF_HOME", huggingface_hub.constants.HF_HOME)
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def published(tmp_path_factory):
    """A stand-in repository with the published layout."""
    from tiny_models import write_model

    root = write_model(tmp_path_factory.mktemp("published"), "bert", head=None)
    write_model(root / "large")
    return root


@pytest.fixture(scope="session")
def tiny(published):
    return published / "large"


@pytest.fixture(scope="session")
def scorer(tiny):
    return meaningbert.MeaningBERTScorer(tiny)


@pytest.fixture
def judges(bundled, nli, monkeypatch):
    """The command gets models that are already loaded."""
    from meaningbert.scoring.registry import resolve_scorer

    ready = {resolve_scorer: bundled, type(nli): nli}
    monkeypatch.setattr("meaningbert.checking.checker.loaded", lambda kind, *_, **__: ready[kind])
    return "--model", "./loaded"


@pytest.fixture
def load(tiny):
    import evaluate

    return lambda **options: evaluate.load(
        meaningbert.metric_path(), **{"checkpoint": tiny} | options
    )


@pytest.fixture
def hub(published, tmp_path, monkeypatch):
    """Points the Hub client at a stand-in on loopback, with an empty cache."""
    stand_in = Hub()
    stand_in.folders["davebulaval/MeaningBERT"] = published
    with serving(stand_in) as url:
        template = url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(huggingface_hub.constants, "ENDPOINT", url)
        # Before version 1, the downloader holds its own copy.
        for module in (huggingface_hub.constants, huggingface_hub.file_download):
            monkeypatch.setattr(module, "HUGGINGFACE_CO_URL_TEMPLATE", template, raising=False)
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub-cache"))
        stand_in.url = url
        yield stand_in


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    from meaningbert.cli.main import main

    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capsys.readouterr()
        return Run(main([str(argument) for argument in arguments]), *capsys.readouterr())

    return run


@pytest.fixture
def shared_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data is not in ../shared/data")
    return folder
