#!/bin/sh
# Run in a copy of a bot's folder. Downloads all that its build needs into vendor/maven, and sets
# Maven to work offline from there.
set -eu

repository=-Dmaven.repo.local=vendor/maven
mvn -B -q -Pbot "$repository" compile
rm -rf target
find vendor/maven -type f \( -name '*.sha1' -o -name '*.lastUpdated' -o -name _remote.repositories \) \
    -exec rm {} +
mkdir -p .mvn
[ ! -s .mvn/maven.config ] || echo >> .mvn/maven.config
printf '%s\n' --offline "$repository" >> .mvn/maven.config
