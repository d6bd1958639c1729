"""Entering a bot on a ladder, and telling its author how that went."""

from __future__ import annotations

import json
import textwrap

from referee.bots.spec import check_name
from referee.processes.work_folder import work_folder
from referee.submit.bundle import MB, make_bundle, resolve_entry
from referee.submit.client import Answer, LadderClient
from referee.submit.shells import assignment, this_shell
from referee.text import printable, say


def enter(
    client: LadderClient, bot: str, name: str | None, *, remote: bool, wait: bool, as_json: bool
) -> bool:
    """Upload or register a bot. Returns whether it is on the ladder, or waiting for its check."""
    try:
        answer = client.register_remote(bot) if remote else _upload(client, bot, name, wait)
    except KeyboardInterrupt:
        say("Interrupted. If the upload was accepted, its check goes on.")
        raise
    if as_json:
        print(json.dumps(answer))
    elif remote:
        _print_remote(answer)
    else:
        _print_version(answer, client.url)
    return remote or answer["state"] in ("pending", "active")


def _upload(client: LadderClient, bot: str, name: str | None, wait: bool) -> Answer:
    spec = resolve_entry(bot)
    name = spec.name if name is None else check_name(name, "--name")
    limits = client.upload_limits()
    with work_folder("referee-submit-") as work:
        archive = make_bundle(spec, work, limits, client.token, say)
        size = archive.stat().st_size
        amount = f"{size / MB:.1f} MB" if size >= MB else f"{size / 1024:.1f} KB"
        say(f"Uploading {name} ({amount})")
        version = client.upload(name, archive)
    if is_unchanged := version.get("unchanged"):
        say(f"Nothing has changed: {_label(version)} has these very files.")
    if not wait or version["state"] != "pending":
        return version
    accepted = "" if is_unchanged else f"Accepted as {_label(version)}. "
    say(f"{accepted}Waiting for its check; Ctrl-C stops only the waiting.")
    return version | client.checked(version["id"])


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
    say(f"Registered {_label(answer)}. Run it with these; the token is not shown again.")
    shell = this_shell()
    for variable, key in (("SPADES_ADDRESS", "address"), ("SPADES_TOKEN", "token")):
        print(assignment(shell, variable, answer[key]))
