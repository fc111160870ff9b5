#!/usr/bin/env bash
# Lints the Dockerfile, the Compose file and the GitHub workflow. It needs actionlint and docker-compose, and no Docker engine.
set -euo pipefail
cd "$(dirname "$0")/.."

# It reports a warning without failing.
findings=$(npx --yes dockerfile-utils@0.16.3 lint Dockerfile 2>&1) && [ -z "$findings" ] || { echo "$findings"; exit 1; }
PRAXIS_DATABASE_PASSWORD=example docker-compose config --quiet
actionlint
