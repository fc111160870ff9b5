# Works through tickets: three at a time, each on its own branch, for $4 each and $40 in all.
# A ticket that gets stuck is held, and the others go on. At the end you see every diff, and accept the work.
#
#   praxis run backlog --detach -i 'tickets=["Fix the date parser", "Remove the old flag"]'
#   praxis report ID
name: backlog
description: Resolves tickets, each on a branch of its own

# This project's commands and agent. The steps below refer to them by their anchors.
x-project:
  # Prepares each fresh clone. It has the network.
  install: &install npm ci
  # Decides whether the work is done. It has no network.
  test: &test npm test
  agent: &agent
    agent: claude

inputs:
  tickets:
    type: array
    items: { type: string, minLength: 1 }
    minItems: 1
    description: a JSON list of texts
  # Lets the prompt name the command. Change it above.
  test: { const: *test, default: *test }

limits: { cost: $40 }
setup: *install

steps:
  tickets:
    each: inputs.tickets
    parallel: 3
    workspace: branch
    # For each ticket.
    limits: { cost: $4 }
    steps:
      # The tests end this loop, whatever the agent says about its work.
      fix:
        loop: { max: 3, until: steps.test.exitCode == 0 }
        steps:
          code:
            <<: *agent
            prompt: |
              Resolve this ticket: ${{ item }}

              Add a test where one fits. Keep the change small, and weaken no test. Nobody is watching, so settle
              small doubts yourself. Your files are committed for you. End with a few sentences for a reviewer.
              ${{ inputs.test == '' ? '' : 'The tests run with: ' + inputs.test }}
              ${{ index == 0 ? '' : '\nThe tests fail after your last try:\n' + previous.test.log }}
          test: { needs: code, run: *test, onFailure: continue }
    output: ${{ steps.fix.output.code.output }}

output: ${{ steps.tickets.output.filter(ticket, ticket.status == 'succeeded').map(ticket, ticket.branch) }}
