import { build } from '../support/build.ts';

export const setup = (): void => build('web');
