"""A real ladder server on loopback, and a tour of all that it serves."""

import gzip
import hashlib
import http.client
import io
import json
import re
import socket
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlencode
from zipfile import ZipFile

from tests.release.pins import SECOND, STORED, keys_of, pinned, without
from tests.release.playing import columns, run_json
from tests.support import REFEREE, run_inside, wait_until

FORM = "application/x-www-form-urlencoded"


class Site:
    def __init__(self, port):
        self.port, self.url = port, f"http://127.0.0.1:{port}"

    def send(self, method, path, body=None, *, token=None, cookie=None, kind=None):
        headers = {
            "Authorization": token and f"Bearer {token}",
            "Cookie": cookie,
            "Content-Type": kind,
        }
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)) as link:
            link.request(method, path, body, {k: v for k, v in headers.items() if v})
            reply = link.getresponse()
            return SimpleNamespace(status=reply.status, headers=reply.headers, body=reply.read())

    def api(self, path, token=None, post=None, status=200):
        body = None if post is None else json.dumps(post)
        kind = body and "application/json"
        reply = self.send("POST" if body else "GET", f"/api/v1{path}", body, token=token, kind=kind)
        assert reply.status == status, (path, reply.body)
        return json.loads(reply.body)

    def until(self, path, condition):
        """Asks seldom, since each answer takes the processor from what is awaited."""
        wait_until(lambda: condition(self.api(path)) or time.sleep(0.2), 200)

    def submit(self, token, *args, status=0):
        return run_json("submit", *args, "--url", self.url, "--token", token, status=status)

    def csrf(self, page, cookie):
        html = self.send("GET", page, cookie=cookie).body.decode()
        return re.search(r'name="csrf"[^>]* value="([^"]+)"', html)[1]

    def form(self, path, cookie, page="/account", **fields):
        body = urlencode({"csrf": self.csrf(page, cookie), **fields})
        return self.send("POST", path, body, cookie=cookie, kind=FORM)

    def sign_in(self, token):
        """The cookie."""
        first = self.send("GET", "/sign-in").headers["Set-Cookie"].partition(";")[0]
        reply = self.form("/sign-in", first, "/sign-in", token=token)
        assert reply.status == 303
        return reply.headers["Set-Cookie"].partition(";")[0]


@contextmanager
def serving(folder):
    settings, log = Path(folder, "ladder.toml"), Path(f"{folder}.log")
    original = settings.read_text(encoding="utf-8")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        remote = f"[remote]\nport = {probe.getsockname()[1]}"
    settings.write_text(original.replace("[remote]\nport = 0", remote), encoding="utf-8")
    command = [*REFEREE, "ladder", "serve", folder, "--port", "0", "--trust-bots"]
    with log.open("wb") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output)

    def address():
        assert process.poll() is None, log.read_text()
        return re.search(r"http://127\.0\.0\.1:(\d+)\D", log.read_text())

    try:
        yield Site(int(wait_until(address)[1]))
    finally:
        process.terminate()
        try:
            process.wait(60)
        finally:
            process.kill()
            settings.write_text(original, encoding="utf-8")
            print(log.read_text())  # Shown when a test fails.


def unpack_folder(name, stored=STORED):
    with ZipFile(stored / "ladder-folder.zip") as archive:
        archive.extractall(name)
    # A sign-in lasts 14 days. The database is still in the release's schema here.
    with closing(sqlite3.connect(f"{name}/ladder.db")) as database, database:
        database.execute("UPDATE logins SET created_at = CAST(strftime('%s', 'now') AS REAL)")
    return name


def observe_host(folder):
    def export(*flags):
        return columns(run_inside("ladder", "export", folder, *flags).stdout)

    status = run_json("ladder", "status", folder)
    return {"status": status, "export": export(), "archived": export("--season", 1)}


def observe_api(site, stored=STORED):
    """All that a paused ladder tells a stranger, and each owner."""
    tokens = pinned("secrets", stored)["tokens"]
    matches = site.api("/matches")["matches"]
    paths = ["/leaderboard", "/matches", "/matches?limit=2&before=4&version_id=5", "/queue"]
    paths += ["/seasons", "/seasons/1", "/seasons/2", "/bots/adabot", "/bots/broken", "/matches/1"]
    paths += [f"/versions/{number}" for number in range(1, 9)]
    seen = {path: site.api(path) for path in paths}
    for owner in ("ada", "bob"):
        for path in ("/me", "/bots/adabot", "/versions/5", "/versions/7"):
            seen[f"{owner} {path}"] = site.api(path, tokens[owner])
    recorded = [match for match in matches if match["has_record"]]
    for match in recorded if stored == STORED else recorded[:2]:  # Each takes a process.
        for owner in ("ada", None):
            path = f"/api/v1/matches/{match['id']}/record"
            lines = gzip.decompress(site.send("GET", path, token=tokens.get(owner)).body)
            header, *games = map(json.loads, lines.splitlines())
            told = [[g["hands"], g.get("notes") or [], g["winner"]] for g in games if "game" in g]
            seen[f"{owner} {path}"] = {"seed": header["seed"], "games": told}
        for owner in ("ada", "bob"):
            path = f"/api/v1/matches/{match['id']}/logs/5"
            reply = site.send("GET", path, token=tokens[owner])
            digest = hashlib.sha256(reply.body).hexdigest() if reply.status == 200 else None
            seen[f"{owner} {path}"] = [reply.status, digest]
    seen["/health"] = keys_of(site.api("/health"))
    seen["revoked"] = keys_of(site.api("/me", tokens["cy"], status=401))
    seen["unknown"] = keys_of(site.api("/bots/nobody", status=404))
    return seen


def observe_versions(site):
    """What 0.2.0 added: each version's comparison, its reason and its files, for its owner."""
    tokens, seen = pinned("secrets", SECOND)["tokens"], {}
    for name, owner in (("adabot", "ada"), ("boxed", "bob"), ("fading", "bob")):
        seen[name] = site.api(f"/bots/{name}", tokens[owner])
        for version in seen[name]["versions"]:
            path = f"/versions/{version['id']}"
            source = site.send("GET", f"/api/v1{path}/source", token=tokens[owner])
            with ZipFile(io.BytesIO(source.body)) as archive:
                files = {entry.filename: entry.CRC for entry in archive.infolist()}
            seen[path] = {"detail": site.api(path, tokens[owner]), "files": files}
    return seen


def observe_openapi(site):
    """Each route with its methods, parameters and statuses."""
    seen = {}
    for path, methods in site.api("/openapi.json")["paths"].items():
        for method, route in methods.items():
            query = [p for p in route.get("parameters", []) if p["in"] == "query"]
            seen[f"{method} {re.sub(r'{.*?}', '*', path)}"] = {
                "query": {p["name"]: p["required"] for p in query},
                "statuses": dict.fromkeys(route["responses"], True),
            }
    return seen


def observe_pages(site, stored=STORED):
    secrets = pinned("secrets", stored)
    [match, *_] = (m for m in site.api("/matches?version_id=5")["matches"] if m["has_record"])
    paths = ["/", "/bots/adabot", "/bots/adabot?version=1", "/bots/nobody", "/matches", "/queue"]
    paths += [f"/matches/{match['id']}{end}" for end in ("", "/replay", "/record", "/logs/5")]
    paths += ["/seasons", "/seasons/1", "/enter", "/health", "/sign-in", "/account"]
    seen = {}
    for path in paths:
        for who, cookie in (("stranger", None), ("ada", secrets["cookie"])):
            for method in ("GET", "HEAD"):
                reply = site.send(method, path, cookie=cookie)
                kind = reply.headers.get_content_type()
                seen[f"{who} {method} {path}"] = [reply.status, kind, reply.headers["Location"]]
    return seen


def observe_actions(site, folder):
    """Every way to change a ladder. It expects the stored inputs in the current folder."""
    invited = run_json("ladder", "invite", folder, "dee")
    ada, dee = pinned("secrets")["tokens"]["ada"], invited["token"]
    challenge = {"bot": "adabot", "opponent": "random"}
    answers = {
        "invite": invited,
        "challenge": site.api("/challenges", ada, challenge, 201),
        "remote": site.api("/remote-bots", dee, {"name": "near"}, 201),
        "retire": site.api("/bots/near/retire", dee, {}),
        "submit --remote": site.submit(dee, "yonder", "--remote"),
        "submit": site.submit(dee, "broken.py", "--name", "bad", status=1),
    }
    seen = {name: keys_of(answer) for name, answer in answers.items()}
    cookie = site.sign_in(ada)
    upload = (
        '--cut\r\nContent-Disposition: form-data; name="csrf"\r\n\r\n'
        f"{site.csrf('/account', cookie)}\r\n"
        '--cut\r\nContent-Disposition: form-data; name="name"\r\n\r\nformed\r\n'
        '--cut\r\nContent-Disposition: form-data; name="file"; filename="a.py"\r\n\r\n'
        "pass\r\n--cut--\r\n"
    )
    kind = "multipart/form-data; boundary=cut"
    replies = {
        "upload": site.send("POST", "/account/upload", upload, cookie=cookie, kind=kind),
        "challenge": site.form("/account/challenge", cookie, bot="adabot", opponent="mason"),
        "remote": site.form("/account/remote", cookie, name="away"),
        "retire": site.form("/account/retire", cookie, name="away"),
        "sign-out": site.form("/sign-out", cookie),
        "signed out": site.send("GET", "/account", cookie=cookie),
    }
    seen["forms"] = {
        name: [reply.status, re.sub(r"/\d+$", "/ID", reply.headers.get("Location", ""))]
        for name, reply in replies.items()
    }
    seen["queue"] = keys_of(without(site.api("/queue"), "checking"))
    run_inside("ladder", "freeze", folder)
    site.until("/queue", lambda queue: not queue["checking"])
    seen["final"] = keys_of(run_json("ladder", "final", folder, "--top", 2, "--games", 2))
    return seen
