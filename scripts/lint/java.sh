#!/bin/sh
# Checkstyle, the formatter, the compiler with warnings as errors, and the SDK's own tests.
# With --fix, the formatter rewrites the files.
set -eu

export MAVEN_OPTS="-XX:+UseSerialGC -XX:TieredStopAtLevel=1 ${MAVEN_OPTS:-}"
mvn -B -q -f scripts/lint/java.xml validate

format() {
    find sdk/java/src/main sdk/java/src/test sample_bots/java/src -name '*.java' -exec \
        java -XX:TieredStopAtLevel=1 -jar .tools/java/google-java-format-1.28.0-all-deps.jar "$@" {} +
}
[ "${1:-}" != --fix ] || format --replace
format --dry-run --set-exit-if-changed || {
    echo "Those files are not formatted; run sh scripts/lint/java.sh --fix" >&2
    exit 1
}

mvn -B -q -f sample_bots/java/pom.xml -Dmaven.compiler.failOnWarning test-compile
mvn -B -q -f sdk/java/pom.xml -Dmaven.compiler.failOnWarning test
