#!/usr/bin/env bash
# Installs what the Python and Rust clients need, then checks their models, lints, type-checks and tests them.
# It needs python3, cargo and "npm ci". What all clients share is tested by "npm test".
set -euo pipefail
cd "$(dirname "$0")"

if ! cargo fmt --version &>/dev/null || ! cargo clippy --version &>/dev/null; then
  rustup component add rustfmt clippy || {
    echo 'Install Rust 1.89 or later, with rustfmt and clippy.' >&2
    exit 1
  }
fi
python3 make_venv.py
PATH="$PWD/.venv/bin:$PATH"

(cd .. && nice npx node scripts/client-models.ts --check)

ruff check .
ruff format --check .
(cd python && mypy src ../make_venv.py)

# The tests get the package as pip installs it, so that a file left out of it shows.
installed=$(mktemp -d)
trap 'rm -rf "$installed"' EXIT
pip install --quiet --no-deps --target "$installed" ./python
(cd python && PYTHONPATH="$installed" pytest --quiet)

cd rust
nice cargo fmt --all --check
nice cargo clippy --quiet --locked --workspace --all-targets -- -D warnings
nice cargo test --quiet --locked
