#!/bin/sh
# The formatter and the compiler's warnings on the C++ SDK and starter, then the SDK's unit tests.
# With --fix, the formatter rewrites the files.
set -eu

format() {
    "${CLANG_FORMAT:-.venv/bin/clang-format}" --style='{BasedOnStyle: Google, ColumnLimit: 100}' \
        "$@" sdk/cpp/*.?pp sample_bots/cpp/*.?pp
}
[ "${1:-}" != --fix ] || format -i
format --dry-run --Werror || {
    echo "Those files are not formatted; run sh scripts/lint/cpp.sh --fix" >&2
    exit 1
}

compile() {
    c++ -std=c++17 -Wall -Wextra -Wpedantic -Wshadow -Werror -I sdk/cpp "$@"
}
compile -fsyntax-only sample_bots/cpp/*.cpp
mkdir -p .tools
compile -o .tools/spades_test sdk/cpp/spades_test.cpp
.tools/spades_test
