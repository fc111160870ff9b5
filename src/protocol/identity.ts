// Who is calling, how they prove it, and the commands that manage people and tokens.

import { z } from 'zod';
import { ROLES } from './roles.ts';
import { id, jsonMap, time } from './values.ts';

export const role = z.enum(ROLES);
export type Role = z.infer<typeof role>;

export const DAY_MS = 24 * 60 * 60_000;
export const DEFAULT_TOKEN_MS = 30 * DAY_MS;
const MAX_TOKEN_MS = 366 * DAY_MS;

/** Narrow, so that no name can pass for another. */
export const userName = z
  .string()
  .regex(
    /^[A-Za-z0-9][A-Za-z0-9._@+-]{0,99}$/,
    'Expected a name of up to 100 letters, digits and . _ @ + -, such as a login or an address',
  );
/** Whoever the OIDC provider first verifies it for becomes the user. */
const email = z.email().max(254);
const passphrase = z.string().max(1024);

export const principal = z.strictObject({
  kind: z.enum(['HUMAN', 'SERVICE', 'AGENT']),
  name: z.string(),
  role,
  /** Absent for the two credentials in the home. */
  tokenId: id.optional(),
  /** The one root work order that it may touch. */
  onlyWorkOrder: id.optional(),
  expiresAt: time.optional(),
});
export type Principal = z.infer<typeof principal>;

export const verificationMethod = z.enum(['passphrase', 'passkey', 'oidc']);
export type VerificationMethod = z.infer<typeof verificationMethod>;

/** What the browser's WebAuthn call gave for the `options` of this attempt. */
export const passkeyAnswer = z.strictObject({ attempt: id, response: jsonMap });
export type PasskeyAnswer = z.infer<typeof passkeyAnswer>;

/** Shows that a human saw a challenge's material: a passphrase, or the `session` of a recent verification. */
export const proof = z.strictObject({
  challengeId: id,
  /** Whose passphrase it is. By default the caller's, or else the first owner's. */
  user: userName.optional(),
  passphrase: passphrase.optional(),
  session: id.optional(),
  /** For `enroll`, which needs an existing credential as well once there is one. */
  newPassphrase: passphrase.optional(),
  newPasskey: passkeyAnswer.optional(),
});
export type Proof = z.infer<typeof proof>;

export const attemptRequest = z.discriminatedUnion('type', [
  /** Options for `navigator.credentials.get`. */
  z.strictObject({ type: z.literal('passkey') }),
  /** Options for `navigator.credentials.create`. */
  z.strictObject({ type: z.literal('newPasskey'), user: userName }),
  z.strictObject({
    type: z.literal('oidc'),
    /** Where the browser goes afterwards: a page of this server, or a port of 127.0.0.1. */
    returnTo: z.url().max(2048),
    /** Has the provider ask for the login again, as a decision needs. */
    fresh: z.boolean().optional(),
  }),
]);
export type AttemptRequest = z.infer<typeof attemptRequest>;

/** Good for one try, within ten minutes. */
export const attempt = z.strictObject({
  attempt: id,
  options: jsonMap.optional(),
  url: z.string().optional(),
});
export type Attempt = z.infer<typeof attempt>;

export const credential = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('passphrase'), user: userName.optional(), passphrase }),
  passkeyAnswer.extend({ type: z.literal('passkey') }),
  /** `callback` is the query string with which the browser came back. */
  z.strictObject({ type: z.literal('oidc'), attempt: id, callback: z.string().max(8192) }),
  /** An invitation or a recovery code. The new credential takes the place of all earlier ones. */
  z.strictObject({
    type: z.literal('invitation'),
    code: id,
    newPassphrase: passphrase.optional(),
    newPasskey: passkeyAnswer.optional(),
  }),
  /** Stands for whoever asked for the link, and proves no human. */
  z.strictObject({ type: z.literal('link'), code: id }),
]);
export type Credential = z.infer<typeof credential>;

export const signInRequest = z.strictObject({ credential });

export const signedIn = z.strictObject({
  principal,
  /** The bearer token of later requests. It cannot decide anything by itself. */
  token: id,
  /** As from a verification, where the credential was one. */
  session: id.optional(),
});
export type SignedIn = z.infer<typeof signedIn>;

/** `session` goes into a proof, until `expiresAt`. It is never stored. */
export const verification = z.strictObject({ user: z.string(), session: id, expiresAt: time });
export type Verification = z.infer<typeof verification>;

/** The ways to sign in at this address. */
export const signInMethods = z.strictObject({ methods: z.array(verificationMethod) });
export type SignInMethods = z.infer<typeof signInMethods>;

export const link = z.strictObject({ url: z.string(), expiresAt: time });
export type Link = z.infer<typeof link>;

export const accessCommands = [
  /** Makes the first owner. Later, it sets the caller's passphrase or adds a passkey. */
  z.strictObject({ type: z.literal('enroll'), name: userName.optional() }),
  z.strictObject({
    type: z.literal('user.invite'),
    name: userName,
    role,
    email: email.optional(),
  }),
  z.strictObject({
    type: z.literal('user.assign'),
    name: userName,
    role: role.optional(),
    email: email.optional(),
  }),
  z.strictObject({ type: z.literal('user.remove'), name: userName }),
  /** Takes away every credential of the user, and gives a new invitation. */
  z.strictObject({ type: z.literal('user.reset'), name: userName }),
  /** Gives a code with which the deciding user can later replace a lost credential. */
  z.strictObject({ type: z.literal('user.recoveryCode') }),
  /** Gives an owner's recovery code that works after three days, unless that owner is verified before. */
  z.strictObject({ type: z.literal('user.recover'), name: userName }),
  z.strictObject({ type: z.literal('passkey.remove'), passkeyId: z.string().min(1).max(2048) }),
  z.strictObject({
    type: z.literal('token.create'),
    name: userName,
    kind: z.enum(['SERVICE', 'AGENT']),
    role: z.enum(['viewer', 'operator']),
    /** The one root work order that it may touch. */
    onlyWorkOrder: id.optional(),
    /** Thirty days by default. */
    lifeMs: z.int().min(1000).max(MAX_TOKEN_MS).optional(),
  }),
  /** Of one's own token, this is signing out. */
  z.strictObject({ type: z.literal('token.revoke'), tokenId: id }),
] as const;
export type AccessCommand = z.infer<(typeof accessCommands)[number]>;

export const userView = z.strictObject({
  name: z.string(),
  role,
  email: z.string().optional(),
  /** Empty until the invitation is taken up. */
  methods: z.array(verificationMethod),
  passkeys: z.array(z.strictObject({ passkeyId: z.string(), site: z.string(), createdAt: time })),
  invitedUntil: time.optional(),
  hasRecoveryCode: z.boolean(),
  /** Someone on this machine has asked to recover this owner, and can do so from then on. */
  recoveryFrom: time.optional(),
  createdAt: time,
});
export type UserView = z.infer<typeof userView>;

/** A sign-in is a token too. */
export const tokenView = principal.extend({
  tokenId: id,
  expiresAt: time,
  issuedBy: z.string(),
  createdAt: time,
});
export type TokenView = z.infer<typeof tokenView>;

/** What was done to the installation itself. A work order's decisions are in its history. */
export const auditEntry = z.strictObject({
  at: time,
  by: z.string(),
  action: z.string(),
  text: z.string(),
  method: verificationMethod.optional(),
  materialDigest: z.string().optional(),
});
export type AuditEntry = z.infer<typeof auditEntry>;
