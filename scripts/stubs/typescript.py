"""TypeScript stubs, from ts-proto."""

from pathlib import Path

from scripts.stubs.language import ROOT, TOOLS, Language, protoc, run

TS_PROTO_VERSION = "2.23.11"
OPTIONS = (
    # A JavaScript number would round the 64-bit ids.
    "forceLong=bigint",
    "outputServices=grpc-js",
    "outputJsonMethods=false",
    "outputPartialMethods=false",
    # The compiler's version would make the stubs stale with every update of it.
    "annotateFilesWithVersion=false",
)


def generate(out: Path) -> None:
    home = TOOLS / f"ts-proto-{TS_PROTO_VERSION}"
    plugin = home / "node_modules/.bin/protoc-gen-ts_proto"
    if not plugin.exists():
        quietly = ("--no-save", "--no-package-lock", "--no-audit", "--no-fund", "--loglevel=error")
        run("npm", "install", "--prefix", home, *quietly, f"ts-proto@{TS_PROTO_VERSION}")
    protoc(
        f"--plugin=protoc-gen-ts_proto={plugin}",
        f"--ts_proto_out={out}",
        f"--ts_proto_opt={','.join(OPTIONS)}",
    )


LANGUAGE = Language(ROOT / "sdk/typescript/src/generated", "**/*.ts", generate)
