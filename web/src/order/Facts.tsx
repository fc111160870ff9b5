import type { ReactNode } from 'react';
import { Visible } from '../ui/Visible.tsx';
import classes from './Facts.module.css';

/** Names and values. One without a value is left out. */
export function Facts({ of }: { of: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className={classes.facts}>
      {Object.entries(of).map(
        ([name, value]) =>
          value !== undefined &&
          value !== false && (
            <div key={name}>
              <dt>
                <Visible>{name}</Visible>
              </dt>
              <dd>{typeof value === 'string' ? <Visible>{value}</Visible> : value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}
