"""Python stubs, from the compiler's built-in generators."""

from pathlib import Path

from referee.bots.environment.installer import find_uv, pip_install
from scripts.stubs.language import ROOT, TOOLS, Language, protoc, run

# Stubs need a protobuf and a grpcio as new as their compiler's, so this one sets the floors.
COMPILER = "grpcio-tools==1.64.1"


def generate(out: Path) -> None:
    home = TOOLS / COMPILER.replace("==", "-")
    # That release has wheels for no later Python.
    run(find_uv(), "venv", "--quiet", "--allow-existing", "--python", ">=3.11,<3.13", home)
    install, variables = pip_install(home, "--quiet", COMPILER)
    run(*install, env=variables)
    flags = (f"--python_out={out}", f"--pyi_out={out}", f"--grpc_python_out={out}")
    protoc(*flags, python=[str(home / "bin/python")])


LANGUAGE = Language(ROOT / "sdk/python", "spades_sdk/v*/*_pb2*.py*", generate)
