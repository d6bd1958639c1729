#!/bin/sh
# Creates .venv with the given Python, unless a working one is there.
set -eu
python=$1
new_enough='import sys; sys.exit(sys.version_info < (3, 11))'

if .venv/bin/python -c "import pip; $new_enough" 2>/dev/null; then
    exit 0
fi
if ! "$python" -c "$new_enough" 2>/dev/null; then
    found=$("$python" --version 2>&1) || found="not installed"
    echo "The referee needs Python 3.11 or newer, but $python is $found." >&2
    echo "Install a newer one and name it, as in: make demo PYTHON=python3.12" >&2
    exit 1
fi
if ! "$python" -m venv --clear .venv; then
    echo "Could not create .venv. On Debian and Ubuntu, install the package python3-venv." >&2
    exit 1
fi
