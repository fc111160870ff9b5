# Publishes a document after two approvals. If the legal review is silent for three days, it escalates.
#
#   praxis run document-review.yaml -i document=policy.md
name: document-review
inputs:
  document: { type: string }
steps:
  draft:
    run: cat -- "$DOCUMENT"
    env: { DOCUMENT: '${{ inputs.document }}' }
    effect: none
  editorial: { needs: draft, approve: Does it read well? }
  legal: { needs: draft, approve: Is it legally sound?, timeout: 3d, onFailure: continue }
  escalation:
    needs: [draft, legal]
    if: steps.legal.error.kind == 'timeout'
    approve: The legal review has been silent for three days. Publish without it?
  publish:
    needs: [editorial, legal, escalation]
    join: any
    if: steps.legal.status == 'succeeded' || steps.escalation.status == 'succeeded'
    # What is published is the text that was approved, even if the file has changed since.
    run: mkdir -p published && cat > "published/$(basename -- "$DOCUMENT")"
    env: { DOCUMENT: '${{ inputs.document }}' }
    stdin: "${{ steps.draft.output }}\n"
    effect: idempotent
