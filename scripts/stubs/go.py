"""Go stubs, from protoc-gen-go and protoc-gen-go-grpc."""

import os
from pathlib import Path

from scripts.stubs.language import PROTO, ROOT, TOOLS, Language, protoc, run

# The top-level domain .invalid is reserved, so nobody can ever publish under this name.
MODULE = "sdk.invalid/spades"
PLUGINS = {
    "go": ("google.golang.org/protobuf/cmd/protoc-gen-go", "v1.36.12"),
    "go-grpc": ("google.golang.org/grpc/cmd/protoc-gen-go-grpc", "v1.6.2"),
}


def install(package: str, version: str) -> Path:
    name = package.rpartition("/")[2]
    folder = TOOLS / f"{name}-{version}"
    if not (folder / name).exists():
        environment = {**os.environ, "GOBIN": str(folder), "CGO_ENABLED": "0"}
        run("go", "install", f"{package}@{version}", env=environment)
    return folder / name


def generate(out: Path) -> None:
    flags = []
    for plugin, (package, version) in PLUGINS.items():
        flags += [
            f"--plugin=protoc-gen-{plugin}={install(package, version)}",
            f"--{plugin}_out={out}",
            f"--{plugin}_opt=module={MODULE}",
        ]
        flags += [
            f"--{plugin}_opt=M{source.relative_to(PROTO)}={MODULE}/internal/pb"
            for source in PROTO.rglob("*.proto")
        ]
    protoc(*flags)


LANGUAGE = Language(ROOT / "sdk/go", "internal/pb/*.pb.go", generate)
