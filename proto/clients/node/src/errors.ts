/** Why a call or a row failed. Branch on `reason`, which is stable. */
export class EccdError extends Error {
  override readonly name = "EccdError";

  constructor(
    /** The name of a gRPC status code, such as INVALID_ARGUMENT. */
    readonly code: string,
    /** Such as KEY_NOT_FOUND. It is empty if a proxy answered. */
    readonly reason: string,
    message: string,
  ) {
    super(message);
  }

  /** Whether the same call may succeed after a pause. */
  get retryable(): boolean {
    return isRetryable(this);
  }
}

/** What the callers of one request share. Each makes an `EccdError` of its own from it. */
export class Failure {
  isUnsent = false;
  retryAfter = 0;
  /** The callers of one request pause alike, and so are merged again. */
  jitter = Math.random();

  constructor(
    readonly code: string,
    readonly reason: string,
    readonly message: string,
  ) {}

  /** The same failure, of a call that cannot have run. */
  unsent(): Failure {
    return Object.assign(new Failure(this.code, this.reason, this.message), this, { isUnsent: true });
  }

  toError(): EccdError {
    return new EccdError(this.code, this.reason, this.message);
  }
}

export function isRetryable({ code }: { code: string }): boolean {
  return code === "UNAVAILABLE" || code === "RESOURCE_EXHAUSTED";
}

export function hasReason(outcome: unknown, ...reasons: string[]): boolean {
  return outcome instanceof Failure && reasons.includes(outcome.reason);
}

/** Also for a job whose token ended amid its request, since a login may give another. */
export function isPassing(failure: Failure): boolean {
  return isRetryable(failure) || (failure.reason === "INVALID_TOKEN" && !failure.isUnsent);
}

/** Whether the job might pass with fewer beside it. It has not run. */
export function isAboutSize(outcome: unknown): boolean {
  return hasReason(outcome, "BODY_TOO_LARGE", "TOO_MANY_JOBS", "RESPONSE_TOO_LARGE");
}

export function badOptions(message: string): EccdError {
  return new EccdError("INVALID_ARGUMENT", "INVALID_OPTIONS", message);
}

export const TIMED_OUT = new Failure("DEADLINE_EXCEEDED", "TIMED_OUT", "no answer came in time");
export const CANCELLED = new Failure("CANCELLED", "CANCELLED", "the caller has left");
export const BAD_ANSWER = new Failure("INTERNAL", "BAD_ANSWER", "the answer does not fit the request");
/** Ends the tries of a call, which then fails with the error of the last one. */
export const NOT_REPEATABLE = new Failure("ABORTED", "", "the job must not run twice");
