import { existsSync } from 'node:fs';
import { z } from 'zod';
import { parseMoney } from '../workflow/units.ts';

const slots = (otherwise: number): z.ZodDefault<z.ZodInt> => z.int().min(1).max(100_000).default(otherwise);

const secretSource = z.union(
  [
    z.strictObject({ env: z.string().min(1) }),
    z.strictObject({ file: z.string().min(1) }),
    z.strictObject({ command: z.string().min(1) }),
  ],
  {
    error: 'Expected { env: NAME }, { file: PATH } or { command: TEXT }; a value itself does not belong here',
  },
);

const DOLLARS = 'Expected dollars for a million tokens, such as $3';
const dollars = z
  .union([z.string(), z.number()], DOLLARS)
  .transform((amount) => parseMoney(amount)?.toString())
  .pipe(z.string(DOLLARS));

const price = z.strictObject({
  input: dollars,
  output: dollars,
  cacheRead: dollars.optional(),
  cacheWrite: dollars.optional(),
});

const port = z.int().min(1).max(65_535);
const file = z.string().min(1);

const issuer = z
  .url()
  .regex(
    /^(https:\/\/|http:\/\/(localhost|127\.0\.0\.1)(:\d+)?(\/|$))/,
    'Expected an address that begins with https://',
  );

const gateway = z.strictObject({
  url: z.url().regex(/^https:\/\/[^/?#@]+\/?$/, 'Expected https://HOST or https://HOST:PORT, with no path'),
  address: z.union([z.ipv4(), z.ipv6()], { error: 'Expected the IP address to listen on, such as 0.0.0.0' }),
  /** By default, that of `url`. */
  port: port.optional(),
  cert: file,
  key: file,
});

const traces = z.strictObject({
  url: z
    .url({
      protocol: /^https?$/,
      error: "Expected the collector's OTLP/HTTP address, such as http://localhost:4318",
    })
    .regex(
      /^\w+:\/\/[^/@]+(\/|$)/,
      'A password does not belong here; give an authorization header under headers',
    ),
  headers: z.record(z.string().regex(/^[\w-]+$/, 'Expected the name of a header'), secretSource).default({}),
});

const fields = z.strictObject({
  /** On loopback. */
  port: port.optional(),
  database: z
    .union([z.string().min(1), secretSource], {
      error:
        'Expected a PostgreSQL URL, or { env: NAME }, { file: PATH } or { command: TEXT } that gives one',
    })
    .optional(),
  gateway: gateway.optional(),
  identity: z
    .strictObject({
      oidc: z.strictObject({
        issuer,
        clientId: z.string('Expected text; put a number in quotes').min(1),
        clientSecret: secretSource.optional(),
      }),
    })
    .optional(),
  traces: traces.optional(),
  policy: z.strictObject({ cedar: file }).optional(),
  concurrency: z.strictObject({ agent: slots(4), run: slots(16), call: slots(256) }).prefault({}),
  secrets: z
    .record(z.string().regex(/^[A-Za-z_]\w*$/, 'Expected the name of a variable'), secretSource)
    .default({}),
  prices: z.record(z.string(), price).default({}),
  /** A bare URL is a webhook, and any other text a command. */
  notify: z
    .union(
      [
        z
          .string()
          .min(1)
          .transform((text): { webhook: string } | { command: string } =>
            /^https?:\/\/\S+$/.test(text) ? { webhook: text } : { command: text },
          ),
        z.strictObject({ command: z.string().min(1) }),
        z.strictObject({ webhook: z.url({ protocol: /^https?$/ }) }),
      ],
      { error: 'Expected a command, a URL, { command: TEXT } or { webhook: URL }' },
    )
    .optional(),
});

const schema = fields.refine((config) => !config.gateway || config.identity, {
  path: ['gateway'],
  error: 'People sign in to a gateway through OIDC, so it needs identity.oidc',
});

export type Config = z.infer<typeof schema>;

export async function readConfig(file: string): Promise<Config> {
  if (!existsSync(file)) return schema.parse({});
  return (await import('./config-file.ts')).readConfigFile(file, schema);
}
