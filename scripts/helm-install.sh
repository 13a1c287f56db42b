#!/bin/sh
# Helm's install and update hook: makes sure that bin/kubectl-release is there.
set -eu
cd "$(dirname "$0")/.."

if [ -x bin/kubectl-release ] && [ "${1:-}" != --rebuild ]; then
	exit 0
fi
if ! command -v go >/dev/null; then
	echo "Go 1.26 or later is needed to build the plugin: https://go.dev/dl/" >&2
	exit 1
fi
echo "Building kubectl-release. The first build takes a few minutes."
go build -o bin/kubectl-release ./cmd/kubectl-release
