import contextlib
import json
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from unittest import mock

import httpx
import pytest
import uvicorn
from doc_examples import example
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from servers import free_port, wait_until
from tiny_models import edit_config, plain_scores, sentences, write_model

from meaningbert.checking.checker import load_checker
from meaningbert.cli import serve
from meaningbert.cli.main import build_parser
from meaningbert.models.encoder import Encoder
from meaningbert.scoring.nli import CLASSES
from meaningbert.service import bodies, routes
from meaningbert.service.gate import Access, Limits
from meaningbert.service.lane import Lane, stoppable
from meaningbert.service.routes import build_app
from meaningbert.text.inputs import check_rows

LIMITS = Limits(max_pairs=500, max_bytes=200_000, max_queue=20)
ONE = {"references": ["the cat sat"], "predictions": ["a cat sat"]}


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def service(scorer, checker=None, limits=LIMITS, **access):
    return running(build_app(scorer, checker, limits, Access(**access)))


@contextlib.contextmanager
def running(app):
    port = free_port()
    server = uvicorn.Server(uvicorn.Config(app, port=port, log_level="critical"))
    (thread := threading.Thread(target=server.run)).start()
    try:
        until(lambda: server.started)
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60) as client:
            yield client
    finally:
        server.should_exit = True
        thread.join()


def half_sent(url, framing="Content-Length: 100000", start=b'{"references": [', route="/score"):
    client = socket.create_connection(("127.0.0.1", httpx.URL(url).port), timeout=60)
    client.sendall(
        f"POST {route} HTTP/1.1\r\nHost: localhost\r\n{framing}\r\n\r\n".encode() + start
    )
    return client


@pytest.fixture(scope="module")
def client(scorer):
    with service(scorer) as client:
        yield client


@pytest.fixture
def watched(scorer):
    """Records its calls, waits until it is let go, and cannot score the word "poison"."""
    twin = scorer.running(scorer.runtime)
    twin.calls, twin.go = [], threading.Event()

    def score_rows(rows):
        twin.calls.append(texts := [row.prediction for row in rows])
        if "quick" not in texts:
            assert twin.go.wait(60)
        if "poison" in texts:
            raise ValueError("The model returned NaN.")
        return scorer.score_rows(rows)

    twin.score_rows = score_rows
    yield twin
    twin.go.set()


def test_score_answers_what_the_command_prints(client, cli, tiny, tmp_path):
    references = [*sentences(3, 1), "the cat " * 300, "", "the cat"]
    predictions = sentences(6, 2)
    rows = [{"reference": a, "prediction": b} for a, b in zip(references, predictions, strict=True)]
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    printed = json.loads(cli("score", "rows.jsonl", "--model", tiny, "--json").out)
    del printed["interval"]
    answer = client.post("/score", json={"references": references, "predictions": predictions})
    assert answer.json() == {key: approx(value, abs=1e-3) for key, value in printed.items()}
    assert printed["truncated"] == [3] and set(printed) == set(bodies.Scores.model_fields)
    blank, cut = answer.headers.get_list("MeaningBERT-Warning")
    assert "Empty text" in blank and "row 4" in blank and "row 3" in cut
    assert printed["hashcode"].startswith(client.get("/health").json()["hashcode"] + "|nrefs:1|")
    assert client.post("/score", json={"references": [], "predictions": []}).json()["scores"] == []


def test_check_answers_what_the_command_prints(bundled, nli, judges, cli):
    pair = "Take two tablets a day. Ask Dr Lee first.", "Take three tablets a day."
    flags = "--allow", "dropped", "--protect", "Lee", "--max-risk", "0.4"
    printed = json.loads(cli("check", "--text", *pair, *flags, *judges, "--json").out)
    options = {"allow": ["dropped"], "protect": ["Lee"], "max_risk": 0.4}
    body = {"sources": pair[:1], "rewrites": pair[1:]}
    with service(bundled, load_checker(bundled, nli)) as client:
        assert client.post("/check", json=body | options).json() == printed
        assert client.post("/check", json=body).json()["hashcode"] != printed["hashcode"]
        refused = client.post("/check", json=body | {"allow": ["typos"]})
        assert refused.status_code == 422 and 'allow="typos"' in refused.json()["detail"]
        hook = {"output": pair[1], "context": {"prompt": "", "vars": {"text": pair[0]}}}
        assert "?source=NAME, and one of: text" in client.post("/promptfoo", json=hook).text
        verdict = client.post("/promptfoo?source=text&allow=dropped", json=hook).json()
        assert verdict["pass"] is False and "three" in verdict["reason"]
        assert client.post("/promptfoo?source=text&alow=added", json=hook).status_code == 422
        exec(example("docs/service.md", str(client.base_url)), {})
    assert set(printed) == set(bodies.Verdicts.model_fields)
    assert set(printed["findings"][0][0]) == set(bodies.Finding.model_fields)


@pytest.mark.parametrize(
    "body, words",
    [
        ('{"references": ["a", "b"], "predictions": ["a", null]}', "row 1 of predictions"),
        ('{"references": ["a", NaN], "predictions": ["a", "b"]}', "row 1 of references"),
        ('{"references": [["a", 3]], "predictions": ["a"]}', "row 0 of references"),
        ('{"references": ["\\ud800"], "predictions": ["a"]}', "row 0 of references"),
        ('{"references": ["a", "b"], "predictions": ["a"]}', "2 references and 1 predictions"),
        ('{"references": "a", "predictions": "a"}', "must be a list"),
        ('{"references": ["a"]}', "predictions: Field required"),
        ('{"references": [], "predictions": [], "model": "./other"}', "Unknown field 'model'"),
        ('{"references": ', "Send one JSON object"),
        ("[]", "Send one JSON object"),
    ],
)
def test_a_bad_body_is_a_422_that_names_the_fault(client, body, words):
    answer = client.post("/score", content=body, headers={"Content-Type": "application/json"})
    assert answer.status_code == 422 and words in answer.json()["detail"]


def test_limits_are_stated_and_kept(client):
    many = client.post("/score", json={"references": [["a"] * 501], "predictions": ["a"]})
    large = client.post("/score", json={"references": ["a" * 200_000], "predictions": ["a"]})
    chunked = client.post("/score", content=iter([b" " * 150_000] * 2))
    assert {many.status_code, large.status_code, chunked.status_code} == {413}
    assert "limit of 500" in many.text and "200,000 bytes" in large.text
    paths = client.get("/openapi.json").json()["paths"]
    assert set(paths) == {"/health", "/score", "/check", "/promptfoo"}
    assert "500 pairs" in paths["/score"]["post"]["responses"]["413"]["description"]
    assert client.post("/check", json={"sources": [], "rewrites": []}).status_code == 404


@pytest.mark.slow
def test_a_full_queue_is_a_503_and_a_client_that_hangs_up_leaves_it(watched):
    with service(watched, limits=Limits(500, 200_000, 1)) as client, ThreadPoolExecutor() as pool:
        texts = sentences(400, 1)
        body = {"references": texts, "predictions": texts}
        leaving = pool.submit(client.post, "/score", json=body, timeout=2)
        until(lambda: watched.calls)
        refused = client.post("/score", json=ONE)
        assert refused.status_code == 503 and refused.headers["Retry-After"]
        assert client.get("/health").status_code == 200
        assert isinstance(leaving.exception(), httpx.ReadTimeout)
        until(lambda: client.post("/score", json={}).status_code == 422)
        watched.go.set()
        assert client.post("/score", json=ONE).status_code == 200
    assert watched.calls[1:] == [ONE["predictions"]]


def test_a_long_row_does_not_hold_up_short_ones(watched):
    with service(watched) as client, ThreadPoolExecutor() as pool:
        body = {"references": ["the cat " * 600], "predictions": ["a cat"]}
        slow = pool.submit(client.post, "/score", json=body)
        until(lambda: watched.calls)
        assert client.post("/score", json=ONE | {"predictions": ["quick"]}).status_code == 200
        watched.go.set()
        assert slow.result().status_code == 200


def test_the_key(scorer):
    with service(scorer, key="s3cret") as client:
        sent = [{}, {"headers": {"Authorization": "Bearer wrong"}}, {"auth": ("s3cret", "")}]
        sent += [
            {"headers": {"Authorization": value}} for value in (b"Basic \xe9=", b"Bearer \xe9")
        ]
        assert {client.post("/score", json=ONE, **own).status_code for own in sent} == {401}
        sent = [{"headers": {"Authorization": "Bearer s3cret"}}, {"auth": ("me", "s3cret")}]
        assert {client.post("/score", json=ONE, **own).status_code for own in sent} == {200}
        assert client.get("/health").status_code == 200


def test_waiting_requests_share_a_turn_and_a_fault_stays_with_its_row(watched, tiny):
    lane, texts = Lane(watched.runtime), sentences(400, 1)
    large = lane.submit(watched, check_rows(texts, texts[::-1]))
    until(lambda: watched.calls)
    words = ["cat", "dog", "the cat"]
    small = [lane.submit(watched, check_rows(["the cat"], [word])) for word in words]
    bad = lane.submit(watched, check_rows(["the cat"] * 2, ["a cat", "poison"]))
    watched.go.set()
    lane.close()
    assert set(words) < set(watched.calls[1]) and len(watched.calls[0] + watched.calls[1]) < 400
    assert [own.result().scores[0] for own in small] == approx(
        plain_scores(tiny, ["the cat"] * 3, words), abs=0.01
    )
    assert large.result().scores == approx(plain_scores(tiny, texts, texts[::-1]), abs=0.01)
    assert "row 1. The model returned NaN" in str(bad.exception())


def test_an_idle_lane_ends_its_thread_and_starts_another(scorer, monkeypatch):
    monkeypatch.setattr("meaningbert.service.lane._MOST_IDLE_SECONDS", 0.01)
    lane, rows = Lane(scorer.runtime), check_rows(["the cat"], ["a cat"])
    others = set(threading.enumerate())
    for _ in range(2):
        assert lane.submit(scorer, rows).result(30).scores == scorer.score_rows(rows).scores
        until(lambda: not any(t.name == "lane" for t in set(threading.enumerate()) - others))


@given(st.lists(st.lists(st.sampled_from([*sentences(9, 3), "", "cat " * 300]), max_size=30)))
@pytest.mark.slow
def test_each_request_gets_its_own_result(scorer, requests):
    lane, rows = Lane(scorer.runtime), [check_rows(texts, texts[::-1]) for texts in requests]
    answers = [lane.submit(scorer, own) for own in rows]
    lane.close()
    for answer, own in zip(answers, rows, strict=True):
        found, alone = answer.result(), scorer.score_rows(own)
        assert found.scores == approx(alone.scores, abs=1e-3)
        assert (found.blank, found.truncated) == (alone.blank, alone.truncated)


@pytest.mark.slow
def test_sigterm_finishes_the_work_in_hand(tiny, cli):
    command = [sys.executable, "-m", "meaningbert", "serve", "--model", tiny, "--score-only"]
    command += ["--port", "0", "--max-queue", "1", "--max-stall", "3"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = next(line for line in process.stderr if "Ready" in line).split()[2].rstrip(",")
            assert url.startswith("http://127.0.0.1:")
            assert "Choose another --port" in cli("serve", "--port", url.rpartition(":")[2]).err
            body = {"references": sentences(6000, 1), "predictions": sentences(6000, 2)}

            def send():
                while (answer := httpx.post(f"{url}/score", json=body, timeout=90)).is_error:
                    assert answer.status_code == 503
                return answer

            with half_sent(url) as stalled, ThreadPoolExecutor() as pool:
                answer = pool.submit(send)
                wait_until(lambda: httpx.post(f"{url}/score").status_code == 503, process)
                process.send_signal(signal.SIGTERM)
                assert len(answer.result().json()["scores"]) == 6000
                assert process.wait(60) == 0 and b" 408 " in stalled.recv(99)
        finally:
            process.kill()


def test_an_empty_key_is_refused(cli, monkeypatch):
    monkeypatch.setenv("MEANINGBERT_API_KEY", " ")
    assert "MEANINGBERT_API_KEY is empty" in cli("serve").err


@pytest.mark.parametrize("host", ["0.0.0.0", "0", "::"])
def test_other_machines_need_a_key_or_a_flag(cli, monkeypatch, host):
    """No socket is real, so nothing listens."""
    monkeypatch.setattr(socket, "socket", sockets := mock.MagicMock())
    monkeypatch.setattr(serve, "_load", mock.Mock(side_effect=ValueError("got as far as loading")))
    monkeypatch.delenv("MEANINGBERT_API_KEY", raising=False)
    refused = cli("serve", "--host", host)
    assert refused.status == 1 and "--allow-anyone" in refused.err and not sockets.called
    assert "as far as loading" in cli("serve", "--host", host, "--allow-anyone").err
    monkeypatch.setenv("MEANINGBERT_API_KEY", "k3y")
    assert "as far as loading" in cli("serve", "--host", host).err
    assert "Unset it" in cli("serve", "--host", host, "--allow-anyone").err


def test_with_no_key_only_this_machines_names_are_answered(client, scorer):
    def statuses(client, host, **headers):
        headers["Host"] = host
        answers = (
            client.get("/health", headers=headers),
            client.post("/score", json=ONE, headers=headers),
        )
        return {answer.status_code for answer in answers}

    for host in ("localhost", "LocalHost:80", "127.0.0.1:8000", "127.0.0.2", "[::1]", "[::1]:80"):
        assert statuses(client, host) == {200}, host
    for host in (
        "a.test",
        "a.test:80",
        "localhost.a.test",
        "127.0.0.1.a.test",
        "localhost:1@a.test",
    ):
        assert statuses(client, host) == {403}, host
    for access in ({"key": "k3y"}, {"anyone": True}, {"own_name": "a.test"}):
        with service(scorer, **access) as other:
            assert statuses(other, "a.test:80", Authorization="Bearer k3y") == {200}
    # These are what a page on another site may send without asking first.
    for headers in ({}, {"Content-Type": "text/plain"}):
        assert client.post("/score", content=json.dumps(ONE), headers=headers).status_code == 422


def test_stalled_bodies_take_no_place_in_the_queue(scorer):
    limits = replace(LIMITS, max_queue=2, max_stall=600)
    with service(scorer, limits=limits) as client, contextlib.ExitStack() as stalled:
        for _ in range(5):
            stalled.enter_context(half_sent(client.base_url))
        assert client.post("/score", json=ONE).status_code == 200
        # Their bytes do count, so memory has a bound.
        large = "Content-Length: 200000", b" " * 199_950
        for _ in range(2):
            stalled.enter_context(half_sent(client.base_url, *large))
        until(lambda: client.post("/score", json=ONE).status_code == 503)
        stalled.close()
        until(lambda: client.post("/score", json=ONE).status_code == 200)


def test_a_body_that_stops_or_drips_times_out(scorer):
    with service(scorer, limits=replace(LIMITS, max_stall=0.3)) as client:
        chunked = "Transfer-Encoding: chunked", b"1\r\n{\r\n"
        for how in ((), chunked):
            with half_sent(client.base_url, *how) as stalled:
                answer = stalled.makefile("rb").read()  # to the end, so it was closed
            assert answer.startswith(b"HTTP/1.1 408") and b"stalled for 0.3 seconds" in answer
        with half_sent(client.base_url) as dripping, pytest.raises(ConnectionError):
            for _ in range(2000):
                dripping.sendall(b" ")
                time.sleep(0.03)


@pytest.mark.skipif(not hasattr(socket, "TCP_USER_TIMEOUT"), reason="needs Linux")
def test_a_client_that_does_not_read_its_answer_is_dropped():
    args = build_parser().parse_args(["serve", "--port", "0", "--max-stall", "1"])
    with serve._bound(args, loopback_only=True) as port:
        port.listen()
        with socket.create_connection(port.getsockname()), port.accept()[0] as connection:
            connection.settimeout(60)
            with pytest.raises(OSError) as dropped:
                connection.sendall(bytes(50_000_000))
    assert dropped.value.errno  # the test's own timeout has none


@pytest.mark.parametrize(
    "route, body",
    [
        ("/score", {"references": [0] * 501, "predictions": [0] * 501}),
        ("/score", {"references": [], "predictions": [0] * 501}),
        ("/check", {"sources": [[0] * 300] * 2, "rewrites": [0, 0]}),
        ("/promptfoo", {"output": "a", "context": {"vars": {"source": [0] * 501}}}),
    ],
)
def test_rows_are_counted_before_any_is_checked(client, route, body):
    assert client.post(route, json=body).status_code == 413


def test_a_body_with_countless_faults_is_refused_for_one(client):
    fields = client.post("/score", json=dict.fromkeys(map(str, range(5000)), 0))
    terms = client.post("/check", json={"sources": [], "rewrites": [], "protect": [0] * 5000})
    assert "Got 5,000 fields" in fields.json()["detail"]
    assert terms.json()["detail"] == "protect.0: Input should be a valid string."


@pytest.mark.parametrize("step", ["check_rows", "notices_of"])
def test_health_answers_while_a_request_is_read_or_its_language_told(client, monkeypatch, step):
    began, go, real = threading.Event(), threading.Event(), getattr(routes, step)
    monkeypatch.setattr(routes, step, lambda *own: (began.set(), go.wait(90), real(*own))[-1])
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(client.post, "/score", json=ONE)
        assert began.wait(60) and client.get("/health").status_code == 200
        go.set()
        assert answer.result().status_code == 200


@pytest.mark.parametrize("route, labels", [("/score", 1), ("/check", 1), ("/check", 3)])
@pytest.mark.slow
def test_one_long_row_stops_when_its_client_hangs_up(tiny, tmp_path, monkeypatch, route, labels):
    """The client leaves during the first batch of the model with that many labels."""
    edit_config(nli := write_model(tmp_path / "nli", labels=3), id2label=dict(enumerate(CLASSES)))
    flags = ["--model", str(tiny), "--nli-model", str(nli), "--long-text", "align"]
    app, _ = serve._load(build_parser().parse_args(["serve", *flags]), None)
    answers, batches, finish, submit = [], [], Encoder._finish, Lane.submit

    def held(encoder, outputs, batch):
        if batches or outputs.shape[1] == labels:
            batches.append(batch)
            until(lambda: answers and answers[0].cancelled())
        return finish(encoder, outputs, batch)

    monkeypatch.setattr(Encoder, "_finish", held)
    monkeypatch.setattr(Lane, "submit", lambda *own: answers.append(submit(*own)) or answers[-1])
    texts = [[" ".join(f"The {s}." for s in sentences(80, seed))] for seed in (1, 2)]
    names = ("sources", "rewrites") if route == "/check" else ("references", "predictions")
    body = json.dumps(dict(zip(names, texts, strict=True))).encode()
    framing = f"Content-Type: application/json\r\nContent-Length: {len(body)}"
    with running(app) as client, half_sent(client.base_url, framing, body, route):
        until(lambda: batches)
    assert len(batches) == 1


def test_rows_that_shared_a_turn_with_an_abandoned_one_are_scored(watched, scorer, tiny):
    lane, twin, turns = Lane(scorer.runtime), stoppable(scorer), []

    def score_rows(rows):
        turns.append(len(rows))
        leaving.cancel()
        return stoppable(scorer).score_rows(rows)

    twin.score_rows = score_rows
    lane.submit(watched, check_rows(["a"], ["a"]))
    until(lambda: watched.calls)
    staying = lane.submit(twin, check_rows(["the cat"], ["a cat"]))
    leaving = lane.submit(twin, check_rows(["the cat " * 50], ["a dog"]))
    watched.go.set()
    lane.close()
    assert turns == [2, 1]
    assert staying.result().scores == approx(plain_scores(tiny, ["the cat"], ["a cat"]), abs=0.01)


def test_the_docs_page_says_what_it_needs_and_where_else_to_read(client):
    page = client.get("/docs").text
    assert "loads Swagger UI from cdn.jsdelivr.net" in page and 'href="openapi.json"' in page
    assert set(re.findall(r"https?://([^/]+)", page)) == {"cdn.jsdelivr.net"}
