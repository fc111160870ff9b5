name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  platforms:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, tests: test/engine test/crash }
          - { os: macos-15, tests: test/engine }
          # Many of the other tests' own steps and rigs assume POSIX.
          - { os: windows-2025, tests: test/engine/graph.test.ts test/engine/gates.test.ts }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with: { persist-credentials: false }
      - uses: actions/setup-node@v5
        with: { node-version: 24 }
      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update && sudo apt-get install --yes bubblewrap
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm ci --no-audit --no-fund
      - run: npm test -- test/workflow test/simulation test/operations/platforms.test.ts ${{ matrix.tests }}
      - run: npm run test:package

  everything:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    # .ci/run installs Debian's packages, and its tests make namespaces and mounts.
    container: { image: 'node:24-bookworm', options: --privileged --init }
    steps:
      - uses: actions/checkout@v5
        with: { persist-credentials: false }
      - uses: mamba-org/setup-micromamba@v2
      - run: git config --global --add safe.directory '*'
      - run: .ci/run

  containers:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with: { persist-credentials: false }
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: |
          echo "PRAXIS_DATABASE_PASSWORD=$(openssl rand -hex 24)" >.env
          docker compose up --build --wait
          docker compose exec -T praxis praxis doctor
          docker compose exec -T praxis sh -c 'echo "{ sandbox: true, workspace: directory, steps: { hello: { run: echo hi } } }" >hello.yaml'
          docker compose exec -T praxis praxis run hello.yaml
          docker compose exec -T praxis praxis verify
      - if: failure()
        run: docker compose logs
