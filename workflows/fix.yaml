# Plans a fix, codes until the tests pass, and shows you the diff. The work is left on a branch of its own.
# With pr=true, your approval also pushes that branch and opens a pull request.
#
#   praxis run fix -i issue="add() subtracts"
name: fix
description: Fixes an issue on a branch that you review

# This project's commands and agent. The steps below refer to them by their anchors.
x-project:
  # Prepares each fresh clone. It has the network.
  install: &install npm ci
  # Decides whether the work is done. It has no network.
  test: &test npm test
  agent: &agent
    agent: claude

inputs:
  issue: { type: string, minLength: 1, description: what to fix }
  pr: { type: boolean, default: false, description: whether to open a pull request }
  base: { type: string, default: '', description: the branch that the pull request is for }
  # Lets the prompt name the command. Change it above.
  test: { const: *test, default: *test }

limits: { cost: $10, elapsed: 7d }
setup: *install

steps:
  plan:
    <<: *agent
    access: read
    prompt: |
      Plan a fix for the issue below. Read the code, find the cause, and say briefly what to change and how to
      test it. Change nothing yet.

      <issue>
      ${{ inputs.issue }}
      </issue>

  # The tests end this loop, whatever the agent says about its work.
  fix:
    needs: plan
    loop: { max: 3, until: steps.test.exitCode == 0 }
    steps:
      code:
        <<: *agent
        prompt: |
          Fix the issue below, and add a test for it where one fits. Keep the change small, and weaken no test.
          Your files are committed for you. End with a few sentences that describe the whole change to a reviewer.
          ${{ inputs.test == '' ? '' : 'The tests run with: ' + inputs.test }}

          <issue>
          ${{ inputs.issue }}
          </issue>

          <plan>
          ${{ steps.plan.output }}
          </plan>
          ${{ index == 0 ? '' : '\nThe tests fail after your last try:\n' + previous.test.log }}
          ${{ feedback == '' ? '' : '\nA reviewer sent your work back:\n' + feedback }}
      test: { needs: code, run: *test, onFailure: continue }

  review:
    needs: fix
    approve: "${{ inputs.pr ? 'Push this change and open a pull request?' : 'Keep this change?' }}"
    redo: fix

  push:
    needs: review
    if: inputs.pr
    run: git push origin HEAD
    secrets: [git]
    # Pushing the same commit again changes nothing.
    effect: idempotent

  pr:
    needs: push
    access: read
    secrets: [gh]
    env:
      BRANCH: ${{ run.branch }}
      BASE: ${{ inputs.base }}
      ISSUE: ${{ inputs.issue }}
    stdin: |
      ${{ steps.fix.output.code.output }}

      ## Issue

      ${{ inputs.issue }}
    run: |
      title=$(printf '%s\n' "$ISSUE" | awk 'NF && !found++ { if (length > 100) { $0 = substr($0, 1, 100); sub(/ [^ ]*$/, "") } print }')
      gh pr create --head "$BRANCH" --title "$title" --body-file - ${BASE:+--base "$BASE"}
    # If the step is cut short, this finds out whether the pull request was opened.
    check: |
      url=$(gh pr list --head "$BRANCH" --state all --json url --jq '.[0].url // empty')
      test -n "$url" || exit 10
      echo "$url"

accept:
  # Praxis runs the tests once more itself, in a fresh checkout of the result.
  checks: { tests: *test }

# The pull request's address, if there is one.
output: "${{ inputs.pr ? steps.pr.output : '' }}"
