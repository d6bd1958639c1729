"""From an invitation to a replay, in Chromium, against the real server."""

import gzip
import json
import subprocess

import pytest
from playwright.sync_api import expect

from tests.browser import chromium, page  # noqa: F401
from tests.ladder.support import Server, bearer
from tests.support import run_inside, write_bot

OWNER, BOT = "<b>team-red", "<img src=x onerror=alert(1)> & \"'?#"
TALKER = """
def bid(self, view):
    view.note("PRIVATE note")
    print("<script>alert(2)</script> PRIVATE output", flush=True)
    return 3
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("journey") / "ladder"
    with Server(folder, "--trust-bots", paused=True, bench=("charlie", "random")) as server:
        yield server


def upload(page, file):  # noqa: F811
    page.get_by_role("link", name="My bots").click()
    page.get_by_label("File").set_input_files(file)
    if page.get_by_label("Upload it as").count():
        page.get_by_label("Upload it as").select_option(BOT)
    else:
        page.locator("#upload").get_by_label("Name").fill(BOT)
    page.get_by_role("button", name="Upload", exact=True).click()


@pytest.mark.slow
def test_an_author_goes_from_invitation_to_replay(server, page, tmp_path):  # noqa: F811
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    token = server.invite(OWNER)
    page.goto(server.url)
    page.get_by_role("link", name="Sign in").click()
    page.get_by_label("Invitation token").fill(token)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_text(f"Signed in as {OWNER}")).to_be_visible()

    upload(page, write_bot(tmp_path / "broken.py", top="sys.exit('<b>no weights</b>')"))
    expect(page.locator("#state")).to_have_text("failed", timeout=200_000)
    expect(page.locator(".log")).to_contain_text("<b>no weights</b>")

    upload(page, write_bot(tmp_path / "talker.py", TALKER))
    expect(page.locator("#state")).to_have_text("active", timeout=200_000)
    expect(page.locator("h1")).to_have_text(f"{BOT} v2")

    page.get_by_role("link", name="My bots").click()
    page.get_by_role("button", name="Challenge").click()
    expect(page.get_by_text("Secret until the match is done")).to_be_visible()
    promised, match_url = page.locator("#key-hash").inner_text(), page.url
    server.pause(False)
    expect(page.locator("#state")).to_have_text("done", timeout=200_000)
    server.pause()

    replay = page.frame_locator("iframe")
    expect(replay.locator("#title")).to_contain_text(BOT)
    before = replay.locator("#scrubber").input_value()
    replay.get_by_role("button", name="Step forward").click()
    expect(replay.locator("#scrubber")).not_to_have_value(before)
    assert "PRIVATE note" in replay.locator("#replay").text_content()

    command = page.locator("pre", has_text="sha256sum").inner_text()
    assert subprocess.check_output(["sh", "-c", command], text=True).split()[0] == promised
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the record").click()
    record = tmp_path / download.value.suggested_filename
    download.value.save_as(record)
    text = gzip.decompress(record.read_bytes()).decode()
    assert json.loads(text.splitlines()[0])["seed"] == page.locator("#key").inner_text()
    assert "PRIVATE note" in text
    run_inside("verify", record)

    path, rival = match_url.removeprefix(server.url), bearer(server.invite("team-blue"))
    assert "PRIVATE" not in server.client.get(f"{path}/replay").text
    theirs = gzip.decompress(server.client.get(f"/api/v1{path}/record", headers=rival).content)
    assert b"PRIVATE" not in theirs
    assert theirs.count(b"\n") == 3

    page.get_by_role("link", name="Log of").click()
    expect(page.locator(".log")).to_contain_text("<script>alert(2)</script> PRIVATE output")

    page.set_viewport_size({"width": 340, "height": 700})
    for link in ("Leaderboard", BOT, "Matches", "Queue", "Seasons", "Enter", "Health", "My bots"):
        page.get_by_role("link", name=link).first.click()
        page.wait_for_load_state()
        assert page.evaluate("document.documentElement.scrollWidth") <= 340, link

    page.locator("summary", has_text="Retire").click()
    page.get_by_role("button", name="Retire").click()
    expect(page.get_by_text("retired")).to_be_visible()
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("link", name="Sign in")).to_be_visible()
    expect(page.locator(".board")).not_to_contain_text(BOT)
    assert all(url.startswith((server.url, "data:")) for url in requested)
