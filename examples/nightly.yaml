# Each night, looks for an export every ten minutes, lets it settle, and counts its rows.
# While it waits, it uses no process and survives restarts.
#
#   praxis schedule add nightly.yaml --cron '0 2 * * *' --tz Europe/Berlin
name: nightly
inputs:
  file: { type: string, default: export.csv }
workspace: directory
limits: { elapsed: 8h }
steps:
  arrival:
    loop: { max: 36, every: 10m, until: steps.look.exitCode == 0 }
    # A night without an export fails, and the next night starts afresh.
    onFailure: fail
    steps:
      look:
        run: test -s "$FILE"
        env: { FILE: '${{ inputs.file }}' }
        effect: none
        onFailure: continue
  settle: { needs: arrival, wait: { for: 5m } }
  count:
    needs: settle
    run: grep -c '' "$FILE"
    env: { FILE: '${{ inputs.file }}' }
    effect: none
    retries: 2
    schema: { type: integer }
output: { rows: '${{ steps.count.output }}' }
