# An agent does a task in a private clone, until the tests pass. Then you see its diff, and keep it or send it back.
# Your checkout is never touched: the work comes back as the branch praxis/ID.
#
#   praxis run task -i task="Explain the flags in the README"
name: task

# This project's commands and agent. The steps below refer to them by their anchors.
x-project:
  # Prepares each fresh clone. It has the network.
  install: &install npm ci
  # Decides whether the work is done. It has no network.
  test: &test npm test
  agent: &agent
    agent: claude

# Each input is a JSON Schema. One without a default is required.
inputs:
  task: { type: string, description: what the agent should do }

# Nothing gets around a limit: no loop, retry or restart.
limits: { cost: $5, elapsed: 7d }
setup: *install

steps:
  # The tests end this loop, whatever the agent says about its work.
  work:
    loop: { max: 3, until: steps.test.exitCode == 0 }
    steps:
      code:
        <<: *agent
        # `previous` is the pass before, and `feedback` your reason for a rejection.
        prompt: |
          ${{ inputs.task }}
          ${{ index == 0 ? '' : '\nThe tests fail after your last try:\n' + previous.test.log }}
          ${{ feedback == '' ? '' : '\nA reviewer sent your work back:\n' + feedback }}
      test: { needs: code, run: *test, onFailure: continue }

  # A step starts as soon as the steps that it needs have run. Only a human can pass this one.
  review: { needs: work, approve: Keep this change?, redo: work }

  # Steps have no network and none of your logins, unless they ask. Uncomment this to push what you approve.
  # publish: { needs: review, run: git push origin HEAD, secrets: [git] }

accept:
  # Praxis runs the tests once more itself, in a fresh checkout of the result.
  checks: { tests: *test }
