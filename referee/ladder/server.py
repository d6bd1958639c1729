"""`referee ladder serve`: the web site, the gate for remote bots and the engine, in one process."""

from __future__ import annotations

import asyncio
import gc
import logging
import signal
import socket
from contextlib import closing
from pathlib import Path

from referee.ladder.advice import command
from referee.ladder.engine.loops import Engine
from referee.ladder.engine.machines import Machines
from referee.ladder.engine.remote import RemoteGate
from referee.ladder.ladder import Ladder, open_ladder
from referee.ladder.seasons.conditions import hold_conditions
from referee.ladder.status import ServerStatus, serve_lock
from referee.ladder.store.disk import recover
from referee.ladder.tables.house import House
from referee.ladder.web.app import create_app
from referee.matches.cluster import parse_address
from referee.sandbox.limits import Limits
from referee.sandbox.probing import probe
from referee.serving.addresses import listen, web_url
from referee.serving.server import WebServer
from referee.text import printable

_log = logging.getLogger(__name__)


def run_server(
    root: Path,
    *,
    host: str | None,
    port: int | None,
    trust_bots: bool,
    cluster: str | None,
    cores: int,
) -> None:
    """Returns after SIGTERM; Ctrl-C raises `KeyboardInterrupt`. Either way, no process is left."""
    cluster = None if cluster is None else parse_address(cluster)
    ladder = open_ladder(root, create=True)
    web = ladder.settings.web
    host, port = web.host if host is None else host.strip(), web.port if port is None else port
    with closing(ladder.db), serve_lock(ladder) as lock, listen(host, port) as listener:
        hold_conditions(ladder)
        url = web_url(host, listener.getsockname()[1])
        print(url, file=lock, flush=True)
        _start_logging()
        recover(ladder)
        limits = _working_limits(ladder, trust_bots)
        status = ServerStatus(sandboxed=limits is not None, trust_bots=trust_bots)
        machines = Machines(ladder, limits, cluster, cores)
        stopped_by = asyncio.run(_serve(ladder, status, machines, listener, url))
    _log.info("Stopped. Unfinished matches and checks go on at the next start.")
    gc.freeze()  # Collecting every module's objects would be most of the time that stopping takes.
    if stopped_by == signal.SIGINT:
        raise KeyboardInterrupt


def _working_limits(ladder: Ladder, trust_bots: bool) -> Limits | None:
    """The sandbox's limits, if it works here."""
    limits = ladder.settings.sandbox.limits(ladder.folder.root)
    missing = [protection for protection in probe(limits) if not protection.works]
    for protection in missing:
        _log.warning("Not protected: %s: %s", protection.name, protection.detail)
    if not any(protection.essential for protection in missing):
        _log.info("Bots run in sandboxes.")
        return limits
    if trust_bots:
        _log.warning("No sandbox works here. With --trust-bots, uploads run with all your rights.")
    else:
        _log.warning(
            "No sandbox works here, so uploads are refused and uploaded bots do not play. "
            "Pass --trust-bots if you trust every author, or find the cause: %s",
            command("doctor", ladder.folder.root),
        )
    return None


async def _serve(
    ladder: Ladder, status: ServerStatus, machines: Machines, listener: socket.socket, url: str
) -> signal.Signals:
    """The signal that ended it."""
    signals: asyncio.Queue[signal.Signals] = asyncio.Queue()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, signals.put_nowait, number)
    async with RemoteGate(ladder) as gate, asyncio.TaskGroup() as tasks:
        status.remote_address = gate.address
        house = House(ladder, machines)
        web = WebServer(create_app(ladder, status, house))
        gc.freeze()  # Walking all that was imported would hold up pages for a tenth of a second.
        tasks.create_task(web.serve([listener]))
        engine = tasks.create_task(Engine(ladder, status, machines, gate).run())
        tables = tasks.create_task(house.run())
        if gate.address:
            _log.info("Remote bots dial %s", gate.address)
        print(f"{printable(ladder.settings.title)} is at {url}", flush=True)
        number = await signals.get()
        engine.cancel()
        tables.cancel()
        web.should_exit = True
    return number


class _PlainLines(logging.Formatter):
    """Messages quote bots, which must not steer the host's terminal."""

    def format(self, record: logging.LogRecord) -> str:
        return printable(super().format(record), keep_lines=True).replace("\n", "\n    ")


def _start_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_PlainLines("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    logging.basicConfig(handlers=[handler])
    logging.getLogger("referee").setLevel(logging.INFO)
