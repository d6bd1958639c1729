"""A student with only the ladder's address and a token."""

import html
import io
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
import zipfile
from contextlib import closing
from importlib import metadata
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

from referee.game.rules_file import parse_rules
from referee.kits.files import LANGUAGES
from referee.kits.project import create_project
from referee.ladder import downloads
from referee.ladder.web import guide_facts
from referee.text import read_toml
from spades_sdk import View
from tests.ladder.support import Server
from tests.ladder.web_support import Web, text_of, web_fixture  # noqa: F401
from tests.support import ROOT


def shown(page, id):
    return html.unescape(re.search(rf'<pre id="{id}"[^>]*>(.*?)</pre>', page, re.S)[1])


def files_of(packed):
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def installed_python(*words):
    """Run Python with the folder `site` ahead of the checkout."""
    env = {**os.environ, "PYTHONPATH": os.pathsep.join([str(Path("site").resolve()), *sys.path])}
    return subprocess.check_output([sys.executable, *words], env=env)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("guide") / "ladder", paused=True) as server:
        yield server


@pytest.mark.slow
@pytest.mark.xdist_group("ladder-guide")
def test_the_bot_on_the_page_and_the_python_kit_pass_the_check(server):
    assert 'href="/enter">Write a bot' in server.client.get("/").text
    source = shown(server.client.get("/enter").text, "first-bot")
    assert server.client.get("/downloads/mybot.py").text == source
    Path("copied.py").write_text(source)
    Path("kit.zip").write_bytes(server.client.get("/downloads/python-kit.zip").content)
    token = server.invite("ada")
    for id in [server.upload(token, file) for file in ("copied.py", "kit.zip")]:
        version = server.checked(id)
        assert version.state == "active", version.reason


@pytest.mark.slow
@pytest.mark.xdist_group("ladder-guide")
def test_the_command_on_the_page_installs_a_referee_that_can_serve_itself_again(server):
    command = shlex.split(shown(server.client.get("/enter").text, "install"))
    flags = ["--no-deps", "--no-index", "--no-cache-dir", "--target", "site"]
    env = {**os.environ, "no_proxy": "127.0.0.1"}
    subprocess.run([sys.executable, "-m", *command, *flags], check=True, env=env)
    installed_python("site/bin/referee", "new", "mybot")
    guide = server.client.get("/guide").text
    Path("rules.toml").write_text(shown(guide, "rules"))
    match = shlex.split(shown(guide, "at-home").replace("mybot.py", "mybot"))[1:]
    assert b"mason" in installed_python("site/bin/referee", *match, "--games=2", "--shared-process")

    again = installed_python(
        "-c",
        "import sys; from referee.ladder import downloads as d; assert '/site/ref' in d.__file__;"
        "sys.stdout.buffer.write(d.referee_wheel())",
    )
    served = files_of(server.client.get(command[-1]).content)
    assert files_of(again) == served
    (built,) = WheelBuilder(str(ROOT)).build(directory="dist", versions=["standard"])
    built = files_of(Path(built).read_bytes())
    assert served.keys() == built.keys()
    assert [
        name for name in built if ".dist-info" not in name and built[name] != served[name]
    ] == []


@pytest.mark.slow
def test_each_kit_is_what_referee_new_makes(web):
    links = re.findall(r'href="(/downloads/(\w+)-kit.zip)"', web.client.get("/enter").text)
    assert tuple(language for _, language in links) == LANGUAGES
    for link, language in links:
        create_project(Path(language, "mybot"), language)
        made = (path for path in Path(language).rglob("*") if path.is_file())
        made = {str(path.relative_to(language)): path.read_bytes() for path in made}
        assert files_of(web.client.get(link).content) == made
    for name in ("cobol-kit.zip", "..%2Fladder.db", "spades_referee-0.0.1-py3-none-any.whl"):
        assert web.client.get(f"/downloads/{name}").status_code == 404


def test_the_guide_explains_the_whole_view(web):
    page = web.client.get("/guide").text
    explained = re.findall(r"<dt><code>view\.(\w+).*?</dd><dd>[^<]", page)
    public = {name for name in dir(View) if not name.startswith(("_", "from_"))}
    assert set(explained) == public


def test_the_guide_tells_this_ladders_rules_and_its_commands_stay_commands(tmp_path):
    rules = {"target": 300, "floor": -150, "blind_nil": False, "failed_nil_tricks": "partner"}
    url = "https://a;b$(c)<i>"
    settings = {"rules": rules, "matches": {"move_time": 0.25}, "web": {"public_url": url}}
    web = Web(tmp_path / "ladder", settings)
    with closing(web.ladder.db):
        guide, enter = (web.client.get(path).text for path in ("/guide", "/enter"))
    for words in ("300 points or more, or \N{MINUS SIGN}150", "no blind nil", "count towards the"):
        assert words in guide
    assert "250 ms for each bid" in guide
    assert "±200" not in guide
    Path("rules.toml").write_text(shown(guide, "rules"))
    assert parse_rules(read_toml(Path("rules.toml")), "") == web.ladder.settings.rules
    assert shown(enter, "install") == f"pip install '{url}/downloads/{downloads.WHEEL_NAME}'"
    assert "<i>" not in enter


def test_the_page_names_this_hosts_packages_and_the_languages_that_it_lacks(web, monkeypatch):
    which = shutil.which
    monkeypatch.setattr(shutil, "which", lambda n, **k: which(n, **k) if n == "c++" else None)
    monkeypatch.setattr(guide_facts, "language_problems", guide_facts.language_problems.__wrapped__)
    page = web.client.get("/enter").text
    assert "Go <small>Cannot be uploaded here: no go<" in page
    assert "<th>C++</th>" in page
    assert f"<th>numpy</th><td>{metadata.version('numpy')}<" in page
    assert f"pytest&nbsp;{pytest.__version__}" in page
    assert "starlette" not in page


def test_the_api_page_has_every_route_and_type(web):
    page, document = web.client.get("/api").text, web.app.openapi()
    for path, methods in document["paths"].items():
        assert all(f"<code>{method.upper()} {path}</code>" in page for method in methods)
    types = set(re.findall(r'class="entry" id="([^"]+)"', page))
    assert set(re.findall(r'href="/api#([^"]+)"', page)) == types
    assert types == set(document["components"]["schemas"])
    assert re.search(r"GET /api/v1/me</code> <span[^>]*>token needed", page)
    assert "from 1 to 100; default 50" in page


@pytest.mark.parametrize(
    ("rules", "told", "untold"),
    [
        ({"bidding": "whiz"}, ["spades that they hold, or nil.", "no blind nil"], "blind_nil(self"),
        ({"bidding": "mirror", "ten_for_200": True}, ["that they hold.", "<td>+200"], "±200"),
        (
            {"bidding": "suicide", "min_team_bid": 4},
            ["one partner bids nil", "up to at least 4"],
            "+200",
        ),
    ],
)
def test_the_site_tells_its_house_rules_and_serves_them_as_a_file(tmp_path, rules, told, untold):
    web = Web(tmp_path / "ladder", {"rules": rules})
    with closing(web.ladder.db):
        paths = "/guide", "/enter", "/downloads/rules.toml"
        guide, enter, file = (web.client.get(path).text for path in paths)
    assert all(words in guide for words in told) and untold not in guide
    assert "referee check mybot.py --rules rules.toml" in enter
    assert parse_rules(tomllib.loads(file), "") == web.ladder.settings.rules


def test_the_guide_explains_the_first_bot_s_helper_and_benching(web):
    text = text_of(web.client, "/guide")
    assert "trick_winner(cards, leader)" in text and "forfeits 10 games in a row" in text
