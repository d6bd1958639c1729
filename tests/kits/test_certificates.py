"""Which certificates the Python SDK trusts when SPADES_CA_FILE is not set."""

from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
import trustme

from spades_sdk.client import RefereeGoneError, play
from spades_sdk.v1 import spades_pb2_grpc
from tests.kits.test_connections import StandIn
from tests.stdio.test_stdio import Plain


def test_it_trusts_what_the_system_trusts_and_names_a_certificate_that_it_does_not(monkeypatch):
    authority, stand_in = trustme.CA(), StandIn("end")
    issued = authority.issue_cert("localhost")
    pair = issued.private_key_pem.bytes(), issued.cert_chain_pems[0].bytes()
    server = grpc.server(ThreadPoolExecutor(2))
    spades_pb2_grpc.add_RefereeServiceServicer_to_server(stand_in, server)
    port = server.add_secure_port("127.0.0.1:0", grpc.ssl_server_credentials([pair]))
    for name in ("SPADES_CA_FILE", "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH"):
        monkeypatch.delenv(name, raising=False)
    server.start()
    try:
        with pytest.raises(RefereeGoneError, match="certificate is not trusted"):
            play(Plain, f"tls://localhost:{port}", "secret")
        authority.cert_pem.write_to_path("system.pem")
        monkeypatch.setenv("SSL_CERT_FILE", "system.pem")
        play(Plain, f"tls://localhost:{port}", "secret")
        stand_in.assert_answered()
    finally:
        server.stop(None)
