"""The service on a real socket: overload, clients that stall or go, and stopping."""

import inspect
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import httpx2
import pytest

from ifisl_fast import Crop, render
from ifisl_fast.cli import main
from ifisl_fast.server import create_app, routes
from tests.serving import posted, serving, status_of, wait_until
from tests.test_http_routes import GIF, JPEG, single


@pytest.fixture
def held(monkeypatch):
    """Each render waits before a frame until `go` is set. `frames` has those that then went ahead."""
    state = SimpleNamespace(go=threading.Event(), started=[], frames=[])

    def slow_render(detector, image, task, before_frame, **options):
        def wait():
            assert state.go.wait(60)
            before_frame()
            state.frames.append(image)

        state.started.append(image)
        return render(detector, image, task, before_frame=wait, **options)

    monkeypatch.setattr(routes, "render", slow_render)
    return state


def probe(listener):
    """400 while there is room, as it is refused before it would wait."""
    return httpx2.post(f"{listener.address}/map?unknown", content=b"x", trust_env=False)


def test_many_clients_each_get_their_own_answer():
    def crop(width):
        return client.post(f"/crop?size={width}x20", content=JPEG).content

    with (
        serving(create_app(preset="fast")) as listener,
        httpx2.Client(base_url=listener.address, trust_env=False, timeout=60) as client,
        ThreadPoolExecutor(32) as clients,
    ):
        answers = list(clients.map(crop, range(10, 42)))
    assert answers == [render(single("fast"), JPEG, Crop(size=(w, 20))).content for w in range(10, 42)]


def test_overload_is_told_to_retry_and_a_client_that_goes_costs_nothing(held):
    with serving(create_app(preset="fast", threads=1, max_waiting=1)) as listener:
        running = posted(listener.port, "/map", GIF)
        wait_until(lambda: held.started)
        waiting = posted(listener.port, "/map", JPEG + b"gone")
        wait_until(lambda: probe(listener).status_code == 503)
        assert probe(listener).headers["retry-after"] == "1"
        assert httpx2.get(f"{listener.address}/health", trust_env=False).status_code == 200
        running.close()
        waiting.close()
        wait_until(lambda: probe(listener).status_code == 400)
        held.go.set()
        assert status_of(posted(listener.port, "/map", JPEG)) == 200
    assert (held.started, held.frames) == ([GIF, JPEG], [JPEG])


def test_a_stalled_upload_keeps_nobody_out_and_is_timed_out():
    with serving(create_app(preset="fast", threads=1, max_waiting=0, upload_seconds=1)) as listener:
        stalled = [posted(listener.port, "/map", b"x", length=100) for _ in range(5)]
        assert status_of(posted(listener.port, "/map", JPEG)) == 200
        assert list(map(status_of, stalled)) == [408] * 5
        assert status_of(posted(listener.port, "/map", b"", length=10**12)) == 413


def test_uploads_share_a_bound_on_memory():
    with serving(create_app(preset="fast", max_body=1001)) as listener:
        stalled = [posted(listener.port, "/map", bytes(1000), length=1001) for _ in range(10)]
        wait_until(lambda: status_of(posted(listener.port, "/map", bytes(1000))) == 503)
        for connection in stalled:
            connection.close()
        wait_until(lambda: status_of(posted(listener.port, "/map", bytes(1000))) == 400)


@pytest.mark.posix
@pytest.mark.parametrize(("stop", "status"), [(signal.SIGTERM, -signal.SIGTERM), (signal.SIGINT, 130)])
def test_the_command_finishes_a_request_under_way(stop, status):
    command = [sys.executable, "-m", "ifisl_fast", "serve", "--port", "0", "--preset", "fast"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:")
            port = int(address.rpartition(":")[2])
            connection = posted(port, "/crop", JPEG[:100], length=len(JPEG))
            idle = posted(port, "/locate", JPEG)
            assert idle.recv(12) == b"HTTP/1.1 200"
            server.send_signal(stop)
            while idle.recv(1 << 16):  # it is closed once the server is stopping
                pass
            idle.close()
            connection.sendall(JPEG[100:])
            assert status_of(connection) == 200
            assert server.wait(60) == status
            assert "Traceback" not in server.stderr.read()
        finally:
            server.kill()


def test_the_command_has_the_apps_limits_and_names_a_taken_port(monkeypatch, capsys):
    given = {}
    monkeypatch.setattr("ifisl_fast.server.create_app", lambda **options: given.update(options))
    with serving(create_app(preset="fast")) as listener:
        assert main(["serve", "--port", str(listener.port)]) == 1
    assert f"cannot listen on port {listener.port}" in capsys.readouterr().err
    for name, parameter in inspect.signature(create_app).parameters.items():
        if name.startswith(("max", "upload")):
            assert given[name] == parameter.default
