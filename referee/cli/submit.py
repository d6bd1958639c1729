"""`referee submit`."""

from __future__ import annotations

import json
import shlex
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from referee.cli import options as opt
from referee.errors import InputError
from referee.text import printable

if TYPE_CHECKING:
    from referee.submit.client import Answer, LadderClient

# Not SPADES_TOKEN: that one is a bot's, and this one can replace every bot of its owner.
TOKEN_VARIABLE = "SPADES_LADDER_TOKEN"
URL_VARIABLE = "SPADES_LADDER_URL"


def submit(
    bot: Annotated[
        str,
        typer.Argument(
            metavar="BOT", help="A .py file or a folder with a bot.toml; with --remote, a name."
        ),
    ],
    url: Annotated[
        str, typer.Option("--url", metavar="URL", envvar=URL_VARIABLE, help="The ladder's address.")
    ],
    token: Annotated[
        str,
        typer.Option(
            "--token", metavar="TOKEN", envvar=TOKEN_VARIABLE, help="From your invitation."
        ),
    ],
    name: Annotated[
        str | None,
        typer.Option("--name", metavar="NAME", help="Its name on the ladder, if not its own."),
    ] = None,
    no_wait: Annotated[
        bool, typer.Option("--no-wait", help="Do not wait for the ladder's check.")
    ] = False,
    remote: Annotated[
        bool, typer.Option("--remote", help="Register a bot that you run yourself; send no code.")
    ] = False,
    as_json: opt.AsJson = False,
) -> None:
    """Enter a bot, or a new version of it, on a ladder."""
    from referee.reports.progress import say
    from referee.submit.client import LadderClient

    if remote and name is not None:
        raise InputError("with --remote, BOT is the name; leave out --name")
    client = LadderClient(url, token)
    if client.is_exposed:
        say(f"warning: {client.url} is plain http, so others on the network can read your token")
    try:
        answer = client.register_remote(bot) if remote else _upload(client, bot, name, no_wait)
    except KeyboardInterrupt:
        say("Interrupted. If the upload was accepted, its check goes on.")
        raise typer.Exit(130) from None
    if as_json:
        print(json.dumps(answer))
    elif remote:
        _print_remote(answer)
    else:
        _print_version(answer, client.url)
    raise typer.Exit(0 if remote or answer["state"] in ("pending", "active") else 1)


def _upload(client: LadderClient, bot: str, name: str | None, no_wait: bool) -> Answer:
    import tempfile

    from referee.bots.spec import check_name
    from referee.reports.progress import say
    from referee.submit.bundle import MB, make_bundle, resolve_entry

    spec = resolve_entry(bot)
    name = spec.name if name is None else check_name(name, "--name")
    limits = client.upload_limits()
    with tempfile.TemporaryDirectory(prefix="referee-submit-", ignore_cleanup_errors=True) as work:
        archive = make_bundle(spec, Path(work), limits, client.token, say)
        size = archive.stat().st_size
        amount = f"{size / MB:.1f} MB" if size >= MB else f"{size / 1024:.1f} KB"
        say(f"Uploading {name} ({amount})")
        version = client.upload(name, archive)
    if no_wait or version["state"] != "pending":
        return version
    say(f"Accepted as {_label(version)}. Waiting for its check; Ctrl-C stops only the waiting.")
    return client.checked(version["id"])


def _label(version: Answer) -> str:
    return printable(f"{version['name']} v{version['version']}")


def _print_version(version: Answer, url: str) -> None:
    label, state = _label(version), printable(version["state"])
    if state == "active":
        print(f"{label} is on the ladder at {url}")
    elif state == "pending":
        print(f"{label} is waiting for its check at {url}")
    else:
        if state == "failed" and (log := str(version.get("log") or "").rstrip()):
            print(textwrap.indent(printable(log, keep_lines=True), "| ", lambda _: True) + "\n")
        verdict = "failed its check" if state == "failed" else f"is {state}"
        reason = printable(str(version.get("reason") or ""), keep_lines=True)
        print(f"{label} {verdict}" + (f": {reason}" if reason else "."))


def _print_remote(answer: Answer) -> None:
    from referee.reports.progress import say

    say(f"Registered {_label(answer)}. Run it with these; the token is not shown again.")
    for variable, key in (("SPADES_ADDRESS", "address"), ("SPADES_TOKEN", "token")):
        print(f"export {variable}={shlex.quote(printable(answer[key]))}")
