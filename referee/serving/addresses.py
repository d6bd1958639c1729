"""Where a web server listens."""

from __future__ import annotations

import errno
import socket
from ipaddress import ip_address

from referee.errors import InputError
from referee.text import quoted


def listen(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family)
    except (socket.gaierror, UnicodeError):
        problem = "that is no address; --host takes one like 127.0.0.1 or 0.0.0.0"
    except OSError as error:
        problem = {
            errno.EADDRINUSE: "the port is in use; stop what uses it, or pass another --port",
            errno.EACCES: "only root may use that port; pass a --port above 1023",
            errno.EADDRNOTAVAIL: "this machine has no such address; pass another --host",
        }.get(error.errno or 0, str(error.strerror))
    else:
        # Connections inherit it. Otherwise the second of two small writes can wait 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listener
    raise InputError(f"cannot listen on {quoted(host)}, port {port}: {problem}")


def web_url(host: str, port: int) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
