/** Every refusal has one of these codes; the value is its HTTP status. */
export const ERROR_STATUS = {
  BAD_REQUEST: 400,
  INVALID_WORKFLOW: 400,
  INVALID_INPUT: 400,
  INVALID_CONFIG: 400,
  UNSUPPORTED: 400,
  UNAUTHENTICATED: 401,
  VERIFICATION_FAILED: 401,
  HUMAN_REQUIRED: 403,
  NOT_ENROLLED: 403,
  NOT_FOR_STEPS: 403,
  NOT_AN_APPROVER: 403,
  NOT_FOUND: 404,
  NO_REPOSITORY: 409,
  WRONG_STATE: 409,
  ALREADY_DECIDED: 409,
  STALE_MATERIAL: 409,
  CHALLENGE_INVALID: 409,
  REPEAT_UNCONFIRMED: 409,
  LIMIT_TOO_LOW: 409,
  CONTRACT_CHANGED: 409,
  STALE_PROPOSAL: 409,
  AGENT_UNAVAILABLE: 409,
  REQUEST_CONFLICT: 409,
  ALREADY_RUNNING: 409,
  TOO_LARGE: 413,
  THROTTLED: 429,
  INTERNAL: 500,
  UNAVAILABLE: 503,
} as const;
export type ErrorCode = keyof typeof ERROR_STATUS;

export interface ErrorBody {
  error: { code: ErrorCode; message: string };
}

/** A refusal. The message names the cause and the next step. */
export class PraxisError extends Error {
  override name = 'PraxisError';
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}
