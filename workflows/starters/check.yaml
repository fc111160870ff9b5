# Installs the project and runs its tests. It has no agent, because that takes a git repository with a commit and
# one of claude, codex, gemini and opencode. Once both are there, `praxis init` writes a workflow that has one.
#
#   praxis run check
name: check

# This project's commands. The steps below refer to them by their anchors.
x-project:
  install: &install npm ci
  test: &test npm test

# `branch` is a private clone of your last commit, and `directory` the folder that you run it in.
workspace: branch

# Nothing gets around a limit: no loop, retry or restart.
limits: { elapsed: 1d }

steps:
  # `idempotent` says that a step is safe to run again, as after a crash.
  install: { run: *install, effect: idempotent }

  # A step starts as soon as the steps that it needs have run.
  test: { needs: install, run: *test, effect: idempotent, onFailure: fail }

  # Uncomment this to have a human sign off.
  # review: { needs: test, approve: Is this ready? }
