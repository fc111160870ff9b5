// What a human saw for a recorded decision, in the history or the audit log.

import type { Praxis } from '../../client/client.ts';
import type { Material } from '../../protocol/views.ts';
import { renderRecorded } from '../render/material.ts';
import { indent } from '../text/layout.ts';

type Seen<Entry> = Entry & { material?: Material };

export async function withMaterial<Entry extends object>(
  praxis: Praxis,
  entries: Entry[],
  digestOf: (entry: Entry) => string | undefined,
  workOrderId?: string,
): Promise<Seen<Entry>[]> {
  const seen: Seen<Entry>[] = [];
  for (const entry of entries) {
    const materialDigest = digestOf(entry);
    const material = materialDigest
      ? await praxis.query({ type: 'material', workOrderId, materialDigest })
      : undefined;
    seen.push({ ...entry, material });
  }
  return seen;
}

export function withMaterialText(line: string, { material }: Seen<object>): string {
  return material ? `${line}\n\n${indent(renderRecorded(material), '    ')}\n` : line;
}
