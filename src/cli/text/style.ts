import { styleText } from 'node:util';

export type Paint = (text: string) => string;

/** `styleText` leaves the text alone unless stdout is a terminal that wants colour. */
function paint(format: Parameters<typeof styleText>[0]): Paint {
  return (text) => text && styleText(format, text);
}

export const bold = paint('bold');
export const dim = paint('dim');
export const red = paint('red');
export const green = paint('green');
export const yellow = paint('yellow');
export const cyan = paint('cyan');
