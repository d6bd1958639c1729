"""Python stubs, from the compiler's built-in generators."""

from pathlib import Path

from referee.bots.environment.installer import find_uv, index_access
from scripts.stubs.language import ROOT, Language, protoc

# Stubs need a protobuf and a grpcio as new as their compiler's, so this one sets the floors.
COMPILER = "grpcio-tools==1.64.1"


def generate(out: Path) -> None:
    access, variables = index_access()
    # That release has wheels for no later Python.
    tool = [find_uv(), "tool", "run", "--quiet", "--python", ">=3.11,<3.13", *access]
    flags = (f"--python_out={out}", f"--pyi_out={out}", f"--grpc_python_out={out}")
    protoc(*flags, python=[*tool, "--from", COMPILER, "python"], env=variables)


LANGUAGE = Language(ROOT / "sdk/python", "spades_sdk/v*/*_pb2*.py*", generate)
