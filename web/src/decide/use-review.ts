import { useQuery } from '@tanstack/react-query';
import { useId, useState } from 'react';
import type { Command, CommandResult } from '../../../src/protocol/commands.ts';
import { hasCode, PraxisError } from '../../../src/protocol/errors.ts';
import type { Challenge, Material } from '../../../src/protocol/views.ts';
import { challenge, send } from '../api/client.ts';
import { isPassing } from '../api/http.ts';
import type { Lent } from '../forms/LentFields.tsx';
import { asVerified } from '../session/verify.tsx';

/** Files change without an event, so the material is looked at again. */
const RECHECK_MS = 5000;
const RECHECK_LARGE_MS = 30_000;
const LARGE_DIFF_LENGTH = 1_000_000;

const isLarge = (shown?: Challenge): boolean =>
  !!shown?.material.diffs.some(({ diff }) => diff.length > LARGE_DIFF_LENGTH);

export interface Review {
  /** What the person is looking at. It never changes under their eyes. */
  material: Material | undefined;
  materialDigest: string | undefined;
  /** Why there is nothing to decide, or no longer. */
  refusal: Error | null;
  hasChanged: boolean;
  canDecide: boolean;
  showLatest: () => void;
  /** It lists external steps that would repeat. A yes to that holds only for the material which listed them. */
  awaitsYes: boolean;
  agreeToRepeats: (yes: boolean) => void;
  /** Sends this command on exactly the material shown. Gives nothing if the person declines. */
  submit: (chosen: Command, credentials?: Lent) => Promise<CommandResult | undefined>;
}

export function useReview(command: Command, first?: Challenge): Review {
  const latest = useQuery({
    queryKey: [null, 'challenge', useId()],
    queryFn: ({ signal }) => challenge(command, signal),
    initialData: first,
    staleTime: RECHECK_MS,
    refetchInterval: ({ state }) => (isLarge(state.data) ? RECHECK_LARGE_MS : RECHECK_MS),
    refetchOnWindowFocus: 'always',
    gcTime: 0,
  });
  const [pinned, setPinned] = useState(latest.data);
  const [agreedOn, setAgreedOn] = useState<string>();
  if (!pinned && latest.data) setPinned(latest.data);
  const hasChanged = latest.data?.materialDigest !== pinned?.materialDigest;
  // Notes are no part of the digest, and may move.
  const shown = hasChanged ? pinned : latest.data;
  const refusal = shown && isPassing(latest.error) ? null : latest.error;

  const sendOnShown = async (
    chosen: Command,
    session: string,
    credentials?: Lent,
  ): Promise<CommandResult> => {
    // A challenge is for one use and does not outlive a restart, so each try takes a new one.
    const { challengeId, materialDigest } = await challenge(command);
    if (materialDigest !== shown?.materialDigest)
      throw new PraxisError('STALE_MATERIAL', 'This changed while you were looking.');
    return send(chosen, { proof: { challengeId, session }, credentials });
  };

  return {
    material: shown?.material,
    materialDigest: shown?.materialDigest,
    refusal,
    hasChanged,
    canDecide: shown !== undefined && !hasChanged && !refusal,
    showLatest: () => setPinned(latest.data),
    awaitsYes: !!shown?.material.repeats.length && agreedOn !== shown.materialDigest,
    agreeToRepeats: (yes) => setAgreedOn(yes ? shown?.materialDigest : undefined),
    submit: (chosen, credentials) =>
      asVerified((session) => sendOnShown(chosen, session, credentials)).catch((error: unknown) => {
        if (hasCode(error, 'STALE_MATERIAL')) void latest.refetch();
        throw hasCode(error, 'STALE_MATERIAL')
          ? new Error('Nothing was decided, since what you saw was out of date.')
          : error;
      }),
  };
}
