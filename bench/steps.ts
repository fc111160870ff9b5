/** The cheapest step whose result can be checked. */
export function next(input: number): number {
  return input + 1;
}
