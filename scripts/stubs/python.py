"""Python stubs, from the compiler's built-in generators."""

from pathlib import Path

from scripts.stubs.language import ROOT, Language, protoc


def generate(out: Path) -> None:
    protoc(f"--python_out={out}", f"--pyi_out={out}", f"--grpc_python_out={out}")


LANGUAGE = Language(ROOT / "sdk/python", "spades_sdk/v*/*_pb2*.py*", generate)
