# Plans a fix, codes until the tests pass, shows you the diff, and pushes the branch.
#
#   praxis run fix.yaml -i issue="add() subtracts"
name: fix
inputs:
  issue: { type: string }
limits: { cost: $5, elapsed: 2d }
setup: npm ci
steps:
  plan:
    agent: claude
    access: read
    prompt: 'Plan a fix for: ${{ inputs.issue }}'
  fix:
    needs: plan
    loop: { max: 3, until: steps.test.exitCode == 0 }
    steps:
      code:
        agent: claude
        prompt: "${{ steps.plan.output }}\n${{ previous.test.log }}\n${{ feedback }}"
      test: { needs: code, run: npm test, onFailure: continue }
  review: { needs: fix, approve: Publish this change?, redo: fix }
  publish: { needs: review, run: git push origin HEAD, secrets: [git] }
accept:
  checks: { tests: npm test }
