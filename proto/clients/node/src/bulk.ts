// Runs one job for each row of some arrays, in requests that the server takes.

import {
  encode,
  encodeValue,
  type Field,
  hideSecrets,
  type Members,
  type Method,
  type Outcome,
} from "./codec.js";
import { CANCELLED, type EccdError, Failure, isAboutSize, isPassing } from "./errors.js";
import type { CallOptions } from "./options.js";
import { type Patience, retry } from "./retry.js";
import { bulkOf, type Columns, halves, type Session, signingKey } from "./session.js";

/** A request in which fields of bytes or text may be arrays, with a value for each row. */
export type BulkRequest<R> = {
  [K in keyof R]: R[K] | readonly Extract<R[K], Uint8Array | string>[];
};

/** Each field of the answer, for each row. A failed row is in `errors`, and holds undefined, or false for `valid`. */
export type BulkResult<R> = { [K in keyof Required<R>]: (R[K] | undefined)[] } & {
  errors: Map<number, EccdError>;
};

export class Bulk {
  readonly #shared: Members;
  readonly #columns: [Field, unknown[]][] = [];
  readonly #outcomes: Outcome[];
  readonly #whole: Patience | undefined;
  #isStopped = false;

  constructor(
    readonly session: Session,
    readonly job: Method,
    request: object,
    readonly options: CallOptions | undefined,
  ) {
    const shared: Members = { ...request };
    for (const field of job.request) {
      const values = shared[field.name];
      if (Array.isArray(values) && (field.kind === "bytes" || field.kind === "string")) {
        this.#columns.push([field, values]);
        delete shared[field.name];
      }
    }
    const lengths = new Set(this.#columns.map(([, values]) => values.length));
    if (lengths.size !== 1) throw new TypeError("bulk takes one or more columns, all of one length");
    this.#shared = encode(job.request, shared);
    this.#outcomes = new Array(Math.max(...lengths));
    this.#whole = options?.timeout === undefined ? undefined : session.patience(options);
  }

  /** Sends windows of rows side by side, and stops at the first request that fails. */
  async run(): Promise<Members> {
    const patience = this.#patience();
    const failure = await retry(patience, true, () => this.session.learnLimits(patience));
    if (failure instanceof Failure) throw failure.toError();
    let taken = 0;
    const sender = async () => {
      while (taken < this.#outcomes.length) {
        const length = Math.min(this.session.limits.jobs, this.#outcomes.length - taken);
        await this.#send(Array.from({ length }, () => taken++));
      }
    };
    try {
      await Promise.all(Array.from({ length: this.session.maxInFlight }, sender));
    } finally {
      this.#isStopped = true;
    }
    const errors = new Map<number, EccdError>();
    this.#outcomes.forEach((outcome, row) => {
      if (outcome instanceof Failure) errors.set(row, outcome.toError());
    });
    const result: Members = { errors };
    for (const { name, kind } of this.job.response) {
      const blank = kind === "bool" ? false : undefined;
      result[name] = this.#outcomes.map((outcome) => (outcome instanceof Failure ? blank : outcome[name]));
    }
    return hideSecrets(this.job.response, result);
  }

  /** Without a timeout for the whole call, each request has the client's. */
  #patience(): Patience {
    return this.#whole ?? this.session.patience(this.options);
  }

  /** Fills in these rows, halving them until the server takes them. */
  async #send(rows: number[]): Promise<void> {
    if (!rows.length) return;
    let size = 0;
    for (const [, values] of this.#columns) {
      for (const row of rows) size += (((values[row] as Uint8Array | undefined)?.length ?? 0) * 4) / 3 + 6;
    }
    let crowded = rows;
    if (rows.length === 1 || size <= this.session.limits.size) {
      await this.#request(rows);
      crowded = rows.filter((row) => rows.length > 1 && isAboutSize(this.#outcomes[row]));
    }
    for (const half of halves(crowded)) await this.#send(half);
  }

  /** Rows that fail for a passing cause are tried again, and at last stay failed. */
  async #request(rows: number[]): Promise<void> {
    const [patience, key] = [this.#patience(), signingKey(this.job, this.#shared)];
    let isAnswered = false;
    const failure = await retry(patience, true, async (inDoubt) => {
      const obstacle = inDoubt && key && (await this.session.obstacle(key, patience));
      if (obstacle || this.#isStopped) return obstacle || CANCELLED;
      const columns: Columns = new Map();
      for (const [field, values] of this.#columns) {
        const encoded = rows.map((row) => encodeValue(field, values[row]) as string);
        columns.set(field.wire, encoded);
      }
      const outcomes = await this.session.post(bulkOf(this.job, this.#shared, columns), patience);
      if (outcomes instanceof Failure) return outcomes;
      isAnswered = true;
      rows = rows.filter((row, i) => {
        const outcome = outcomes[i] as Outcome;
        this.#outcomes[row] = outcome;
        return outcome instanceof Failure && isPassing(outcome);
      });
      return rows[0] === undefined ? undefined : this.#outcomes[rows[0]];
    });
    if (!(failure instanceof Failure)) return;
    if (isAboutSize(failure)) for (const row of rows) this.#outcomes[row] = failure;
    else if (!isAnswered || failure === CANCELLED) throw failure.toError();
  }
}
