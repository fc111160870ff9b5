// OpenID Connect: the code flow, with PKCE.

import type { Configuration } from 'openid-client';
import { PraxisError } from '../protocol/errors.ts';
import type { Attempt } from '../protocol/identity.ts';
import { API_PATH } from '../protocol/version.ts';
import type { Site } from './caller.ts';
import { Expiring, type Means } from './expiring.ts';
import { ATTEMPT_MS } from './passkey.ts';

const TIMEOUT_SECONDS = 15;

export interface OidcSettings {
  issuer: string;
  clientId: string;
  clientSecret?: () => Promise<string>;
}

export interface Identity {
  issuer: string;
  subject: string;
  /** When the provider last checked the login, if it says. */
  authenticatedAt: number | undefined;
  /** Undefined unless the provider vouches for it. */
  verifiedEmail(): Promise<string | undefined>;
}

interface Flow {
  redirectUri: string;
  pkceCodeVerifier: string;
  expectedState: string;
  expectedNonce: string;
}

const library = () => import('openid-client');

/** As openid-client throws it. */
type Fault = Error & { code?: string; status?: number; error?: string; error_description?: string };

const CHECK_CONFIG = 'Check identity.oidc in config.yaml.';

/** The library's own message is the same for many slips, and its cause tells them apart. */
function whyUndiscovered({ message, cause }: Error): string {
  if (cause instanceof Response) return `${cause.url} answers with HTTP status ${cause.status}`;
  const { code, attribute, body } = (cause ?? {}) as {
    code?: unknown;
    attribute?: string;
    body?: { issuer?: string };
  };
  if (attribute === 'issuer') return `it calls itself ${body?.issuer}`;
  if (message !== 'fetch failed' || typeof code !== 'string') return message;
  return /SELF_SIGNED|^UNABLE_TO_(VERIFY|GET_ISSUER)/.test(code)
    ? `its certificate is not trusted (${code}), so the coordinator needs its authority in NODE_EXTRA_CA_CERTS`
    : `the connection failed (${code})`;
}

/** By the token endpoint. An error in the callback has no status, and anyone may have written it. */
const isClientRefused = ({ status, error }: Fault): boolean =>
  status === 401 || (status !== undefined && error === 'invalid_client');

function refuse(error: Fault): never {
  if (error.message === 'fetch failed' || error.code === 'OAUTH_TIMEOUT')
    throw new PraxisError('UNAVAILABLE', 'The OIDC provider does not answer. Begin again once it is back.');
  const cause = error.error ?? (error.cause instanceof Error ? error.cause : error).message;
  const detail = error.error_description ? `: ${error.error_description}` : '';
  throw new PraxisError(
    'VERIFICATION_FAILED',
    `The OIDC login was not accepted (${cause}${detail}). Try again.`,
  );
}

export class Oidc {
  readonly #settings: OidcSettings;
  readonly #flows: Expiring<Flow>;
  /** By `state`. */
  readonly #returns: Expiring<string>;
  #configuration: Promise<Configuration> | undefined;

  constructor(settings: OidcSettings, means: Means) {
    this.#settings = settings;
    this.#flows = new Expiring(ATTEMPT_MS, means);
    this.#returns = new Expiring(ATTEMPT_MS, means);
  }

  /**
   * Finishing takes both the attempt, which stays with whoever began, and the code, which goes to the browser's own
   * machine or to this server's pages. So passing the URL on to someone else earns nothing.
   */
  async begin(site: Site, returnTo: string, fresh: boolean): Promise<Attempt> {
    const back = new URL(returnTo);
    if (back.origin !== site.origin && !(back.protocol === 'http:' && back.hostname === '127.0.0.1'))
      throw new PraxisError(
        'INVALID_INPUT',
        `returnTo must be a page of ${site.origin} or of http://127.0.0.1.`,
      );
    const client = await library();
    const configuration = await this.#configured();
    const flow = {
      redirectUri: `${site.origin}${API_PATH}/sign-in/callback`,
      pkceCodeVerifier: client.randomPKCECodeVerifier(),
      expectedState: this.#returns.issue(back.href),
      expectedNonce: client.randomNonce(),
    };
    const url = client.buildAuthorizationUrl(configuration, {
      redirect_uri: flow.redirectUri,
      scope: 'openid email',
      code_challenge: await client.calculatePKCECodeChallenge(flow.pkceCodeVerifier),
      code_challenge_method: 'S256',
      state: flow.expectedState,
      nonce: flow.expectedNonce,
      ...(fresh && { prompt: 'login', max_age: '0' }),
    });
    return { attempt: this.#flows.issue(flow), url: url.href };
  }

  /** Where the browser goes with what the provider has sent. */
  onward(callback: URLSearchParams): string {
    const back = new URL(
      this.#returns.take(callback.get('state') ?? '') ?? refuse(new Error('it is used or expired')),
    );
    back.search = callback.toString();
    return back.href;
  }

  async finish(attempt: string, callback: string): Promise<Identity> {
    const { redirectUri, ...checks } =
      this.#flows.take(attempt) ?? refuse(new Error('it is used or expired'));
    const client = await library();
    const configuration = await this.#configured();
    const reached = Object.assign(new URL(redirectUri), { search: callback });
    const tokens = await client
      .authorizationCodeGrant(configuration, reached, checks)
      .catch((error: Fault) => {
        if (!isClientRefused(error)) refuse(error);
        // So that a mended secret is read at the next login.
        this.#configuration = undefined;
        throw new PraxisError(
          'VERIFICATION_FAILED',
          `The OIDC provider refuses this coordinator: its clientId or clientSecret is wrong or missing. ${CHECK_CONFIG}`,
        );
      });
    const claims = tokens.claims()!;
    return {
      issuer: claims.iss,
      subject: claims.sub,
      authenticatedAt: claims.auth_time && claims.auth_time * 1000,
      async verifiedEmail() {
        const { email, email_verified } = claims.email
          ? claims
          : await client.fetchUserInfo(configuration, tokens.access_token, claims.sub).catch(refuse);
        return email_verified === true && typeof email === 'string' ? email : undefined;
      },
    };
  }

  /** At first use, so that a provider that is away does not keep the coordinator from starting. */
  #configured(): Promise<Configuration> {
    return (this.#configuration ??= this.#discover().catch((error: Error) => {
      this.#configuration = undefined;
      throw new PraxisError(
        'UNAVAILABLE',
        `The OIDC provider ${this.#settings.issuer} cannot be used: ${whyUndiscovered(error)}. ${CHECK_CONFIG}`,
      );
    }));
  }

  async #discover(): Promise<Configuration> {
    const client = await library();
    const { issuer, clientId, clientSecret } = this.#settings;
    const authentication = clientSecret ? client.ClientSecretBasic(await clientSecret()) : client.None();
    // The config allows plain HTTP on loopback only.
    const execute = [
      client.enableNonRepudiationChecks,
      ...(issuer.startsWith('http:') ? [client.allowInsecureRequests] : []),
    ];
    return client.discovery(new URL(issuer), clientId, undefined, authentication, {
      execute,
      timeout: TIMEOUT_SECONDS,
    });
  }
}
