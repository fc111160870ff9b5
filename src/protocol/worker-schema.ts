export { schemaProblem } from '../workflow/json-schema.ts';
