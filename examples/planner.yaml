# A planner splits a feature into at most five steps, which then run under the same budget, before the review.
#
#   praxis run planner.yaml -i feature="Export reports as CSV"
name: planner
inputs:
  feature: { type: string }
limits: { cost: $10 }
changes: { auto: size(proposal.added) <= 5 && proposal.revision == 2 }
steps:
  work:
    steps:
      # It has write access because its steps can have no more than it has.
      plan:
        agent: claude
        prompt: |
          Split this feature into at most five steps: ${{ inputs.feature }}
          Do not write any code. Add the steps with the propose_steps tool, each as
          { "agent": "claude", "prompt": "...", "needs": "the step before it" }, and then end.
  review: { needs: work, approve: Is the feature done? }
