# Works through tickets overnight: three at a time, each on its own branch, for $4 each and $40 in all.
# A ticket that gets stuck is held, and the others go on.
#
#   praxis run backlog.yaml --detach -i 'tickets=["Fix the date parser", "Remove the old flag"]'
#   praxis report ID
name: backlog
inputs:
  tickets: { type: array, items: { type: string } }
limits: { cost: $40 }
setup: npm ci
steps:
  tickets:
    each: inputs.tickets
    parallel: 3
    workspace: branch
    limits: { cost: $4 }
    steps:
      fix:
        loop: { max: 3, until: steps.test.exitCode == 0 }
        steps:
          code:
            agent: claude
            prompt: |
              Resolve this ticket: ${{ item }}
              ${{ previous.test.log }}
          test: { needs: code, run: npm test, onFailure: continue }
    output: ${{ steps.fix.output.code.output }}
output: ${{ steps.tickets.output.filter(ticket, ticket.status == 'succeeded').map(ticket, ticket.branch) }}
