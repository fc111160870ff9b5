import type { SpendPoint } from '../../protocol/insights.ts';

const MAX_POINTS = 250;

/** Totals over time. It keeps the first point and the last of each interval, and doubles the intervals when full. */
export class SpendSeries {
  #points: { at: number; spent: bigint; reserved: bigint }[] = [];
  #intervalMs = 1;

  note(now: number, spent: bigint, reserved: bigint): void {
    const last = this.#points.at(-1);
    if (last?.spent === spent && last.reserved === reserved) return;
    // The clock may have been set back.
    const at = Math.max(now, last?.at ?? now);
    if (this.#points.length > 1 && this.#shareInterval(last!.at, at)) this.#points.pop();
    this.#points.push({ at, spent, reserved });
    while (this.#points.length > MAX_POINTS) this.#thin();
  }

  view(): SpendPoint[] {
    return this.#points.map(({ at, spent, reserved }) => ({
      at,
      spent: spent.toString(),
      reserved: reserved.toString(),
    }));
  }

  #thin(): void {
    this.#intervalMs *= 2;
    this.#points = this.#points.filter((point, index, all) => {
      const next = all[index + 1];
      return index === 0 || !next || !this.#shareInterval(point.at, next.at);
    });
  }

  #shareInterval(a: number, b: number): boolean {
    return Math.floor(a / this.#intervalMs) === Math.floor(b / this.#intervalMs);
  }
}
