"""Keeps `pytest -n 2` within 6 GB, and marks the quick part.

Tests run in the order of `KINDS`. The first two kinds share one worker, and while it has a large
model, the other runs only light tests. A model is freed unless the next test needs it too.
"""

import contextlib
import ctypes
import fcntl
import functools
import gc
import os
import sys
from pathlib import Path

import pytest

import meaningbert

MARKS = {
    "large_model": "loads a model of 400 million weights; `shared=True` if it is check's default",
    "heavy": "needs 1.3 to 2 GB, with its child processes",
    "slow": "takes seconds or needs over 0.3 GB, as with a child process or a real model",
    "quick": "given to every test that has none of the other three",
}
KINDS = ("large_model", "heavy", "light", "shared", "slow")
LOCKS = {"large_model": fcntl.LOCK_EX, "light": fcntl.LOCK_UN}


@functools.cache
def shared_model(name):
    return meaningbert.NLIScorer() if name == "nli" else meaningbert.MeaningBERTScorer(name)


@pytest.fixture
def bundled():
    return shared_model("bundled")


@pytest.fixture
def nli():
    return shared_model("nli")


def kind_of(item):
    marked = next(
        (name for name in ("large_model", "heavy", "slow") if item.get_closest_marker(name)),
        "light",
    )
    shares = marked not in KINDS[:2] and {"bundled", "nli"} & set(item.fixturenames)
    return "shared" if shares else marked


def keeps_the_default(item):
    mark = item and item.get_closest_marker("large_model")
    return bool(mark and mark.kwargs.get("shared"))


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    for name, meaning in MARKS.items():
        config.addinivalue_line("markers", f"{name}: {meaning}")
    # `addopts` cannot say this, since the metric's tests also run without xdist.
    if hasattr(config, "workerinput"):
        config.option.loadgroup = True
    elif getattr(config.option, "dist", "no") == "load":
        config.option.dist = "loadgroup"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        if not any(map(item.get_closest_marker, MARKS)):
            item.add_marker("quick")
        if kind_of(item) in KINDS[:2] and config.pluginmanager.hasplugin("xdist"):
            item.add_marker(pytest.mark.xdist_group("memory"))
    items.sort(key=lambda item: (KINDS.index(kind_of(item)), not keeps_the_default(item)))
    gc.collect()
    gc.freeze()  # later collections skip the imported libraries


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item, nextitem):
    """Only here, after the teardown, has pytest let go of a test's fixtures."""
    kind, next_kind = kind_of(item), nextitem and kind_of(nextitem)
    take_turn(item.config, kind)
    try:
        return (yield)
    finally:
        if not (keeps_the_default(item) and keeps_the_default(nextitem)):
            forget_loaded_models()
        if not kind == next_kind == "shared":
            shared_model.cache_clear()
        if not item.get_closest_marker("quick") or next_kind != kind:
            give_memory_back()
        if next_kind != kind:
            take_turn(item.config, "light")


def take_turn(config, kind):
    if hasattr(config, "workerinput"):
        fcntl.flock(lock_file(config.option.basetemp), LOCKS.get(kind, fcntl.LOCK_SH))


@functools.cache
def lock_file(own_folder):
    """The workers' temporary folders have one parent."""
    return os.open(Path(own_folder).with_name("memory.lock"), os.O_CREAT | os.O_RDWR)


def forget_loaded_models():
    if loaded := sys.modules.get("meaningbert.scoring.loaded"):
        loaded.forget_models()
    # FastAPI remembers every route that it has seen, and a route holds its scorer.
    if routes := sys.modules.get("fastapi.dependencies.models"):
        for own in vars(routes).values():
            if hasattr(own, "cache_clear"):
                own.cache_clear()


def give_memory_back():
    gc.collect()
    with contextlib.suppress(AttributeError, OSError, TypeError):
        ctypes.CDLL(None).malloc_trim(0)  # glibc would keep the freed gigabytes


@pytest.fixture(autouse=True)
def no_large_model_without_its_mark(request, monkeypatch):
    from meaningbert.models.weights import Weights

    read = Weights.__init__

    def guarded(weights, files, config, *rest):
        if getattr(config, "hidden_size", 0) >= 1024:
            pytest.fail("This test loads a large model. Mark it `large_model`.")
        read(weights, files, config, *rest)

    if kind_of(request.node) != "large_model":
        monkeypatch.setattr(Weights, "__init__", guarded)
