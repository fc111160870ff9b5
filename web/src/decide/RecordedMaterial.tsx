import type { ReactNode } from 'react';
import type { Material } from '../../../src/protocol/views.ts';
import { useApi } from '../api/queries.ts';
import { Dialog, openDialog } from '../ui/dialogs.tsx';
import { Loaded } from '../ui/Loaded.tsx';
import { Visible } from '../ui/Visible.tsx';
import { MaterialView } from './MaterialView.tsx';

/** The record has a diff's SHA-256 in the place of its text, since files may hold secrets. */
function withDiffsNamed(material: Material): Material {
  const named = material.diffs.map(({ commit, tree, diff }) => ({
    heading: 'The diff is not kept. These name it:',
    text: `commit  ${commit}\ntree    ${tree}\nSHA-256 ${diff}`,
    format: 'code' as const,
  }));
  return { ...material, sections: [...material.sections, ...named], diffs: [] };
}

function RecordedMaterial(asked: { materialDigest: string; workOrderId?: string }): ReactNode {
  const recorded = useApi({ type: 'material', ...asked }, { live: false });
  return (
    <Dialog title={<Visible>{recorded.data?.title ?? 'What was shown'}</Visible>} size="xl">
      <Loaded query={recorded}>{(material) => <MaterialView material={withDiffsNamed(material)} />}</Loaded>
    </Dialog>
  );
}

/** Shows what a person saw for a recorded decision. */
export function openRecordedMaterial(materialDigest: string, workOrderId?: string): void {
  void openDialog(() => <RecordedMaterial materialDigest={materialDigest} workOrderId={workOrderId} />);
}
