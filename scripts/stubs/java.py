"""Java stubs for the lite runtime, which starts faster. Maven fetches both generators."""

import platform
import sys
import tempfile
from pathlib import Path

from scripts.stubs.language import PROTO, ROOT, TOOLS, Language, run

# These match the libraries in sdk/java/parent.xml.
_PROTOC = "com.google.protobuf:protoc:4.36.2"
_GRPC_PLUGIN = "io.grpc:protoc-gen-grpc-java:1.85.1"
_COPY_GOAL = "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy"
_SOURCE = "spades_sdk/v1/spades.proto"
_OPTIONS = b'option java_package = "spades.sdk.v1";\noption java_outer_classname = "Wire";\n'


def _install(artifact: str) -> Path:
    system = "osx" if sys.platform == "darwin" else "linux"
    processor = "aarch_64" if platform.machine() in ("arm64", "aarch64") else "x86_64"
    _, name, version = artifact.split(":")
    program = TOOLS / "java" / f"{name}-{version}-{system}-{processor}.exe"
    if not program.exists():
        wanted = f"-Dartifact={artifact}:exe:{system}-{processor}"
        run("mvn", "-B", "-q", _COPY_GOAL, wanted, f"-DoutputDirectory={program.parent}")
    program.chmod(0o755)
    return program


def generate(out: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, _SOURCE)
        copy.parent.mkdir(parents=True)
        copy.write_bytes((PROTO / _SOURCE).read_bytes() + _OPTIONS)
        run(
            _install(_PROTOC),
            f"--plugin=protoc-gen-grpc-java={_install(_GRPC_PLUGIN)}",
            f"--java_out=lite:{out}",
            f"--grpc-java_out=lite:{out}",
            _SOURCE,
            cwd=Path(scratch),
        )


LANGUAGE = Language(ROOT / "sdk/java/src/generated/java", "**/*.java", generate)
