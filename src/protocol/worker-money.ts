export { formatMoney, parseMoney } from '../workflow/units.ts';
