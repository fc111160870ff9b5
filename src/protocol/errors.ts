const code = <const Status extends number>(status: Status, remedy: string) => ({ status, remedy });

/** Every refusal has one of these codes, with its HTTP status. */
export const ERRORS = {
  BAD_REQUEST: code(400, 'Mend the message: it is not JSON, or does not fit its schema.'),
  INVALID_WORKFLOW: code(400, 'Mend the workflow where the message says.'),
  INVALID_INPUT: code(400, 'Mend the value that the message names.'),
  INVALID_CONFIG: code(400, 'Mend config.yaml, or the file that it names.'),
  UNSUPPORTED: code(400, 'Do without the version or feature, or upgrade Praxis.'),
  UNAUTHENTICATED: code(401, 'Send a bearer token that has not expired or been revoked.'),
  VERIFICATION_FAILED: code(401, 'Give the right credential, or verify again if the session is old.'),
  FORBIDDEN: code(403, 'Ask an owner for a role, a token or a policy that allows it.'),
  WRONG_ORIGIN: code(403, "Use the server's own address, from none but its own pages."),
  HUMAN_REQUIRED: code(403, "Get a challenge, show it to a human, and send that human's proof."),
  NOT_ENROLLED: code(403, 'Enrol the owner on the machine itself: praxis enroll.'),
  NOT_FOR_STEPS: code(403, "Use a step's token only for its budget, a question or a proposal."),
  NOT_AN_APPROVER: code(403, "Leave it to one of the gate's approvers."),
  NOT_FOUND: code(404, 'Check the id, path or name.'),
  SLOW_READER: code(408, 'Open the stream again from the last cursor, and read it sooner.'),
  NO_REPOSITORY: code(409, 'Run it in a git repository with a commit.'),
  WRONG_STATE: code(409, 'Ask "why" for the commands that apply now.'),
  ALREADY_DECIDED: code(409, 'Nothing: someone came first, and the message says who.'),
  STALE_MATERIAL: code(409, 'Get a new challenge, and look again.'),
  STALE_REVISION: code(409, 'Read the status again, and send its revision if the command still makes sense.'),
  CHALLENGE_INVALID: code(409, 'Get a new challenge: this one is used, expired or from before a restart.'),
  REPEAT_UNCONFIRMED: code(409, 'Name the external steps that may run again in "repeat".'),
  LIMIT_TOO_LOW: code(409, 'Give a limit of at least what is spent and reserved.'),
  CONTRACT_CHANGED: code(409, 'Change limits with "limit", and the rest of the contract with "rerun".'),
  STALE_PROPOSAL: code(409, 'Propose again from the present plan.'),
  AGENT_UNAVAILABLE: code(409, 'Install the agent, or log in to it.'),
  REQUEST_CONFLICT: code(409, 'Use a new requestId: this one belongs to another command.'),
  ALREADY_RUNNING: code(409, "Use the home's coordinator, or stop it."),
  TOO_LARGE: code(413, 'Send less: the message names the limit.'),
  THROTTLED: code(429, 'Wait, and try again.'),
  INTERNAL: code(500, 'Read coordinator.log in the home, and run "praxis verify".'),
  UNAVAILABLE: code(503, 'Send it again later, with the same requestId.'),
};
export type ErrorCode = keyof typeof ERRORS;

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

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is PraxisError {
  return error instanceof PraxisError && codes.includes(error.code);
}

export function errorBody({ code, message }: PraxisError): ErrorBody {
  return { error: { code, message } };
}
