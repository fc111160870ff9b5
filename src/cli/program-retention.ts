import { from, type Define } from './grammar.ts';

const gc = () => import('./commands/gc.ts');
const exporting = () => import('./commands/export.ts');

export function defineRetention(define: Define): void {
  define('gc', 'archive old closed work, and reclaim its files', from(gc, 'gc'))
    .option('--older-than <duration>', 'how long ago it must have closed', '30d')
    .option('--dry-run', 'say what would go, and change nothing');
  define(
    'export <id>',
    "write a work order's record to a file, for an audit",
    from(exporting, 'exportOrder'),
  ).option('--out <file>', 'a new file (default: ID.audit.jsonl.gz)');
}
