"""Servers on loopback that stand in for the Hub and for a chat API."""

import contextlib
import hashlib
import json
import re
import socket
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextlib.contextmanager
def serving(answer):
    """`answer(request, body)` returns a status, headers and bytes."""

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, headers, content = answer(self, body)
            with contextlib.suppress(OSError):  # a client may have given up
                self.send_response(status)
                for name, value in {"Content-Length": len(content), **headers}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                if self.command != "HEAD":
                    self.wfile.write(content)

        do_GET = do_HEAD = do_POST = respond

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


class Hub:
    """Serves `folders` by repository id at `commit`, and refuses any other repository."""

    def __init__(self):
        self.folders, self.requests, self.commit, self.delay = {}, [], "a" * 40, 0
        self.earlier, self.refuse = {}, lambda path: None

    def push(self, repository, folder, commit):
        self.earlier[self.commit] = dict(self.folders)
        self.folders[repository], self.commit = folder, commit

    def __call__(self, request, _):
        self.requests.append(request.path)
        time.sleep(self.delay)
        if refusal := self.refuse(request.path):
            return refusal
        listed = re.match(r"/api/models/([^/]+/[^/?]+)(?:/revision/([^/?]+))?", request.path)
        found = listed or re.match(r"/(.+?)/resolve/([^/]+)/([^?]+)", request.path)
        if not found or found[1] not in self.folders:
            return 403, {}, b""
        commit = self.commit if found[2] in (None, "main") else found[2]
        folder = {**self.earlier, self.commit: self.folders}.get(commit, {}).get(found[1])
        if listed and folder:
            names = [path.relative_to(folder).as_posix() for path in folder.rglob("*.*")]
            files = [{"rfilename": name} for name in names]
            return 200, {}, json.dumps({"id": found[1], "sha": commit, "siblings": files}).encode()
        headers = {"X-Repo-Commit": commit if folder else self.commit}
        if not folder or not (folder / found[3]).is_file():
            return 404, {**headers, "X-Error-Code": "EntryNotFound"}, b""
        content = (folder / found[3]).read_bytes()
        return 200, {**headers, "ETag": f'"{hashlib.sha256(content).hexdigest()}"'}, content


def chat_reply(text, finish_reason="stop"):
    choice = {
        "index": 0,
        "finish_reason": finish_reason,
        "message": {"role": "assistant", "content": text},
    }
    return 200, {"Content-Type": "application/json"}, json.dumps({"choices": [choice]}).encode()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, process, seconds=180):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert process.poll() is None, "the process ended too early"
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return result


@contextlib.contextmanager
def listening(command, port, **options):
    def is_open():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([str(part) for part in command], **options) as process:
        try:
            wait_until(is_open, process)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()
