#!/bin/sh
# Format, lint and type checks of the Go SDK and starter, then the SDK's unit tests.
set -eu

unformatted=$(gofmt -s -l sdk/go/*.go sample_bots/go/*.go)
if [ -n "$unformatted" ]; then
    printf 'Run gofmt -s -w on:\n%s\n' "$unformatted" >&2
    exit 1
fi

export GOWORK=off
for module in sdk/go sample_bots/go; do
    go -C "$module" vet .
done
go -C sdk/go test -vet=off -timeout 2m .
