import { untilFile } from '../../support/world.ts';

export const TWO_STEPS = {
  steps: {
    first: { run: `echo first >> ledger; ${untilFile('go')}; echo receipt-17` },
    second: { needs: 'first', run: 'echo "second $R" >> ledger', env: { R: '${{ steps.first.output }}' } },
  },
};

export const line = (name: string) => ({ run: `echo ${name} >> ledger` });
