// Reads config.yaml as workflow files are read, so that it takes the same spellings and explains the same slips.

import { z } from 'zod';
import { readText } from '../pin/files.ts';
import { YamlFile } from '../pin/yaml.ts';
import { PraxisError } from '../protocol/errors.ts';
import { quote, WorkflowError, type Path } from '../workflow/problems.ts';
import { advise } from '../workflow/suggest.ts';

const TYPES: Record<string, string> = {
  object: 'a map',
  record: 'a map',
  string: 'text',
  int: 'a whole number',
  number: 'a number, without quotes',
};

export function readConfigFile<Config>(file: string, schema: z.ZodType<Config>): Config {
  const reading = readText(file);
  if ('fault' in reading) throw new PraxisError('INVALID_CONFIG', `${file} ${reading.fault}`);
  const refusal = (line: number | undefined, message: string): PraxisError =>
    // A slip can make a key or an alias of a database's URL, and the message then quotes some of it.
    new PraxisError(
      'INVALID_CONFIG',
      `${file}:${line}: ${message.replaceAll(/(:\/\/[^\s:]*:)[^\s`]*/g, '$1***')}`,
    );
  let yaml: YamlFile;
  try {
    yaml = new YamlFile(file, reading.text);
  } catch (error) {
    throw error instanceof WorkflowError
      ? refusal(error.problems[0]!.line, error.problems[0]!.message)
      : error;
  }
  const parsed = schema.safeParse(yaml.value ?? {}, { error: explain });
  if (parsed.success) return parsed.data;
  const issue = parsed.error.issues[0]!;
  const path = issue.path as Path;
  const { line } = yaml.positionOf(issue.code === 'unrecognized_keys' ? [...path, issue.keys[0]!] : path);
  const place = path.length > 0 ? `${path.join('.')}: ` : '';
  throw refusal(line, `${place}${issue.message.replace(/[^.?]$/, '$&.')} Mend the file, then try again.`);
}

function explain(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'unrecognized_keys') {
    const known = issue.inst instanceof z.ZodObject ? Object.keys(issue.inst.shape) : [];
    return `Unknown key ${quote(issue.keys[0]!)}. ${advise(issue.keys[0]!, known, 'Remove it.')}`;
  }
  if (issue.code === 'invalid_key') return issue.issues[0]?.message;
  if (issue.code !== 'invalid_type') return undefined;
  const state = issue.input === undefined ? 'It is missing. ' : issue.input === null ? 'It is empty. ' : '';
  return `${state}Expected ${TYPES[issue.expected] ?? issue.expected}`;
}
