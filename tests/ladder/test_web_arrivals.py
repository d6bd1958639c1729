"""Uploads that are still on their way when entries close, or when they are refused."""

import asyncio
import socket
import threading
import time
from contextlib import contextmanager

import pytest
import uvicorn

from referee.errors import InputError
from referee.ladder.admin import commands
from referee.ladder.entries import arrivals
from referee.ladder.store import queries
from tests.ladder.support import bearer
from tests.ladder.web_support import SOURCE, form_token, web_fixture, with_client  # noqa: F401
from tests.support import wait_until


def close_entries(web, seconds_ago=0):
    with web.ladder.db.write() as session:
        queries.current_season(session).entries_close_at = time.time() - seconds_ago


def start_final(web):
    commands.final(web.ladder.folder.root, 2, 2, samples=True, requeue=False, as_json=True)


def upload_slowly(web, way, meanwhile):
    """`meanwhile` happens after the upload's first bytes have come, and before its last."""
    if way == "form":
        browser = web.browser(web.red)
        form = {"data": {"csrf": form_token(browser)}, "files": {"file": ("mine.py", SOURCE)}}
        request = browser.build_request("POST", "/account/upload", **form)
    else:
        path = "/api/v1/versions?filename=mine.py"
        request = web.client.build_request("POST", path, content=SOURCE, headers=bearer(web.red))

    async def body():
        yield request.read()[:10]
        await asyncio.to_thread(meanwhile)
        yield request.read()[10:]

    return with_client(web, lambda c: c.post(request.url, content=body(), headers=request.headers))


@pytest.mark.parametrize("way", ["form", "api"])
def test_an_upload_that_began_in_time_is_taken_and_the_final_waits_for_it(web, way):
    def meanwhile():
        close_entries(web)
        assert "entries closed on" in web.upload(web.blue, "late").json()["detail"]
        with pytest.raises(InputError, match="still arriving"):
            start_final(web)

    assert upload_slowly(web, way, meanwhile).status_code == {"form": 303, "api": 201}[way]
    with pytest.raises(InputError, match="1 upload must be checked"):
        start_final(web)


@pytest.mark.parametrize("way", ["form", "api"])
def test_an_upload_that_outlasts_the_grace_is_refused(web, way, monkeypatch):
    monkeypatch.setattr(arrivals, "GRACE_SECONDS", 0)
    response = upload_slowly(web, way, lambda: close_entries(web))
    assert response.status_code == 403
    assert "began in time, but was still arriving" in response.text


def test_a_trickle_cannot_hold_up_the_final_for_ever_and_is_told_so(web):
    def meanwhile():
        close_entries(web, 2 * arrivals.GRACE_SECONDS)
        start_final(web)

    assert "the final has begun" in upload_slowly(web, "api", meanwhile).json()["detail"]


@contextmanager
def listening(app):
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            wait_until(lambda: server.started)
            yield listener.getsockname()
        finally:
            server.should_exit = True
            thread.join()


@pytest.mark.slow
def test_a_proxy_can_send_all_of_a_refused_upload_and_then_read_the_refusal(web):
    """As nginx does: HTTP/1.0, so the connection closes after one answer."""
    head = b"POST /api/v1/versions HTTP/1.0\r\nAuthorization: Bearer guess\r\nContent-Length: %d"
    with listening(web.app) as address, socket.socket() as proxy:
        proxy.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4096)
        proxy.connect(address)
        proxy.sendall(head % 2**20 + b"\r\n\r\n" + bytes(1000))
        assert proxy.recv(12) == b"HTTP/1.1 401"
        proxy.sendall(bytes(2**20 - 1000))
        with proxy.makefile("rb") as answer:
            assert b"this token is unknown" in answer.read()
