#!/usr/bin/env bash
# Installs the package outside the checkout, from a tarball and from a git URL, and uses it as a newcomer would.
# Run it through `npm run test:package`, which puts Node 24 first on the PATH.
set -euo pipefail

checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

tarball="$scratch/$(cd "$checkout" && npm pack --silent --pack-destination "$scratch" | tail -n 1)"

for source in "$tarball" "git+file://$checkout"; do
  folder=$(mktemp -d "$scratch/install.XXXXXX")
  cd "$folder"
  npm init --yes >/dev/null
  npm install --silent --no-audit --no-fund "$source"
  node_modules/.bin/praxis demo --yes >demo.log 2>&1 || { cat demo.log; exit 1; }
  node_modules/.bin/praxis run fix -i issue=example --dry-run >/dev/null
  PRAXIS_HOME="$folder/home" node --input-type=module -e "
    import assert from 'node:assert/strict';
    import { readFileSync } from 'node:fs';
    import { connect } from 'praxis-engine';
    const praxis = await connect();
    const status = await (await praxis.run({ steps: { hello: { run: 'echo hi' } } })).wait();
    const { url } = JSON.parse(readFileSync(process.env.PRAXIS_HOME + '/coordinator.json', 'utf8'));
    const page = await (await fetch(url)).text();
    const script = await fetch(url + /\/assets\/[\w-]+\.js/.exec(page)?.[0]);
    const code = await script.text();
    await praxis.stop();
    await praxis.close();
    assert.equal(status.steps[0].output, 'hi');
    assert.match(script.headers.get('content-type'), /javascript/);
    assert.ok(code.includes('Nothing needs you'));"
  cp node_modules/praxis-engine/examples/dynamic-workflow.ts example.mts
  node example.mts | tr -d ' \n' | grep -F '"affected":["lint","verify"],"unaffected":["implement"],"activation":"NOT_AUTHORIZED"' >/dev/null
  echo "The demo, a shipped workflow, the library and the console work when installed from ${source##*/}."
done
