import type { ReactNode } from 'react';
import { useApi } from '../api/queries.ts';
import { Dialog, openDialog } from '../ui/dialogs.tsx';
import { Loaded } from '../ui/Loaded.tsx';
import { Visible } from '../ui/Visible.tsx';
import { MaterialView } from './MaterialView.tsx';

function RecordedMaterial(asked: { materialDigest: string; workOrderId?: string }): ReactNode {
  const recorded = useApi({ type: 'material', ...asked }, { live: false });
  return (
    <Dialog title={<Visible>{recorded.data?.title ?? 'What was shown'}</Visible>} size="xl">
      <Loaded query={recorded}>{(material) => <MaterialView material={material} />}</Loaded>
    </Dialog>
  );
}

/** Shows what a person saw for a recorded decision. */
export function openRecordedMaterial(materialDigest: string, workOrderId?: string): void {
  void openDialog(() => <RecordedMaterial materialDigest={materialDigest} workOrderId={workOrderId} />);
}
