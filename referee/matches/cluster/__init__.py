"""Playing shards on a Dask cluster. Dask is imported only when a cluster is opened."""

from __future__ import annotations

import importlib.util
import re
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from referee.bots.spec import BotSpec
from referee.errors import InputError, RefereeError
from referee.text import quoted

if TYPE_CHECKING:
    from referee.matches.cluster.executor import ClusterExecutor

_ADDRESS = re.compile(
    r"(?:(tcp|tls)://)?([\w.-]{1,253}|\[[0-9a-f:.]{2,45}\]):(\d{1,5})/?", re.ASCII
)


class ClusterError(RefereeError):
    """The cluster failed. No bot is to blame."""


def parse_address(text: str) -> str:
    found = _ADDRESS.fullmatch(text.strip().lower())
    if not found or not 0 < int(found[3]) < 65536:
        raise InputError(
            f"--cluster {quoted(text)} is not a scheduler's address; "
            "write HOST:PORT or tls://HOST:PORT, like tcp://10.0.0.1:8786"
        )
    return f"{found[1] or 'tcp'}://{found[2]}:{int(found[3])}"


@asynccontextmanager
async def open_cluster(
    address: str, bots: Iterable[BotSpec] = ()
) -> AsyncIterator[ClusterExecutor]:
    """An executor for shards of any bots. Those in `bots` are copied now, safe from later edits.

    Once the scheduler is lost, every `play` raises `ClusterError`: open the cluster again.
    """
    address = parse_address(address)
    if importlib.util.find_spec("distributed") is None:
        raise InputError(
            "--cluster needs Dask, which is not installed; "
            "install the referee with its [cluster] extra: pip install '.[cluster]' in its folder"
        )
    from referee.matches.cluster.bundles import Bundles
    from referee.matches.cluster.connection import connect
    from referee.matches.cluster.executor import ClusterExecutor

    bundles = Bundles()
    for bot in bots:
        await bundles.of(bot)
    async with connect(address) as connection:
        yield ClusterExecutor(connection, bundles)
