export { parseMoney } from '../workflow/units.ts';
