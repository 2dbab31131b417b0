// The requests that merged calls, lists and other calls are made of.

import { decode, decodeBatch, decodeBulk, type Members, type Method, type Outcome } from "./codec.js";
import { CANCELLED, Failure, hasReason, isAboutSize, isRetryable, NOT_REPEATABLE } from "./errors.js";
import { Line } from "./line.js";
import type { InfoResponse, Key } from "./messages.js";
import { calls } from "./methods.js";
import type { CallOptions } from "./options.js";
import type { Patience, Until } from "./retry.js";
import type { Exchange, Transport } from "./transport.js";

/** A lone job up to this size leaves without asking for the server's limits. */
const SMALL_BYTES = 32 << 10;
/** What one request is filled to, and what it can never pass. */
const OUR_LIMITS = { jobs: 1024, size: 1 << 20, maxSize: Number.POSITIVE_INFINITY };
/** A timer takes no more. It is eleven days. */
const LONGEST_TIMEOUT_MS = 1e9;

/** Encoded values under their field's name in the schema. */
export type Columns = Map<string, string[]>;

/** The stored key, if the job might spend one of its XMSS leaves. */
export function signingKey(job: Method, fields: Members): string | undefined {
  return job.wire === "sign" ? (fields.key as string | undefined) : undefined;
}

export function batchOf(jobs: { job: Method; fields: Members }[]): Exchange<Outcome[]> {
  const body = JSON.stringify({ jobs: jobs.map(({ job, fields }) => ({ [job.wire]: fields })) });
  const methods = jobs.map(({ job }) => job);
  return {
    route: "POST /v1/batch",
    body,
    jobs: jobs.length,
    decode: (answer) => decodeBatch(methods, answer),
  };
}

export function bulkOf(job: Method, shared: Members, columns: Columns): Exchange<Outcome[]> {
  let rows = 0;
  const listed = Array.from(columns, ([field, values]) => {
    rows = values.length;
    const isText = job.request.some(({ wire, kind }) => wire === field && kind === "string");
    return isText ? { field, texts: values } : { field, values };
  });
  const body = JSON.stringify({ job: { [job.wire]: shared }, columns: listed });
  return { route: "POST /v1/bulk", body, jobs: rows, decode: (answer) => decodeBulk(job, rows, answer) };
}

export class Session {
  limits = OUR_LIMITS;
  #knowsLimits = false;
  readonly #line = new Line();

  constructor(
    readonly sender: Pick<Transport, "request">,
    readonly timeout: number,
    readonly retries: number,
    readonly maxInFlight: number,
  ) {}

  patience(options: CallOptions | undefined): Patience {
    const deadline = performance.now() + Math.min(options?.timeout ?? this.timeout, LONGEST_TIMEOUT_MS);
    return { deadline, retries: this.retries, signal: options?.signal };
  }

  /** Puts the fields that the route names into it, and the others into the body or the query. */
  async call<T>(method: Method, fields: Members, until: Until): Promise<T | Failure> {
    let route = method.route;
    const rest = { ...fields };
    for (const [slot, name = ""] of method.route.matchAll(/{(\w+)}/g)) {
      if (!rest[name]) return new Failure("INVALID_ARGUMENT", "MISSING_FIELD", `give \`${name}\``);
      route = route.replace(slot, encodeURIComponent(String(rest[name])));
      delete rest[name];
    }
    const body = route.startsWith("POST ") ? JSON.stringify(rest) : "";
    const query = body ? "" : String(new URLSearchParams(rest as Record<string, string>));
    if (query) route += `?${query}`;
    return this.sender.request(
      { route, body, decode: (answer) => decode(method.response, answer) as T },
      until,
    );
  }

  async learnLimits(until: Until): Promise<Failure | undefined> {
    if (this.#knowsLimits) return;
    const info = await this.call<InfoResponse>(calls.info, {}, until);
    if (info instanceof Failure) return isRetryable(info) ? info.unsent() : info;
    if (info.limits) {
      // A caller's half of the server's queue must hold several requests. So must a token's rate,
      // which caps `maxBatchJobs` and may be shared with others.
      const { maxBatchJobs, maxQueuedJobs, maxBodyBytes, maxQueuedBytes } = info.limits;
      this.limits = {
        jobs: Math.max(1, Math.min(OUR_LIMITS.jobs, maxBatchJobs >>> 2, maxQueuedJobs >>> 3)),
        size: Math.min(OUR_LIMITS.size, maxBodyBytes, maxQueuedBytes >>> 5),
        maxSize: maxBodyBytes,
      };
    }
    this.#knowsLimits = true;
  }

  /** Before signing again: undefined only if the server says that the key is not XMSS. */
  async obstacle(name: string, until: Until): Promise<Failure | undefined> {
    const key = await this.call<Key>(calls.getKey, { name }, until);
    if (key === CANCELLED) return CANCELLED;
    if (key instanceof Failure) return isRetryable(key) ? key.unsent() : NOT_REPEATABLE;
    return !key.algorithm || key.algorithm.startsWith("xmss") ? NOT_REPEATABLE : undefined;
  }

  /** `revise` is that of `Transport.request`. */
  post<T>(exchange: Exchange<T>, until: Until, revise?: () => Exchange<T> | undefined): Promise<T | Failure> {
    const attempt = async () => {
      const failure = await this.#tooMany(exchange.jobs ?? 0, until);
      if (failure) return failure;
      const outcome =
        (await this.#tooLarge(Buffer.byteLength(exchange.body), until)) ??
        (await this.sender.request(exchange, until, revise));
      // The server may have been started again with other limits, or the rate changed.
      if (isAboutSize(outcome) || hasReason(outcome, "CONNECTION_FAILED", "RATE_EXCEEDED")) {
        this.#knowsLimits = false;
      }
      return outcome;
    };
    return this.retries ? this.#line.send(until, attempt) : attempt();
  }

  async #tooMany(jobs: number, until: Until): Promise<Failure | undefined> {
    if (jobs <= 1) return;
    const failure = await this.learnLimits(until);
    if (failure || jobs <= this.limits.jobs) return failure;
    return new Failure("OUT_OF_RANGE", "TOO_MANY_JOBS", "the request must be split");
  }

  /** The server may hang up on such a body before its refusal can be read. */
  async #tooLarge(size: number, until: Until): Promise<Failure | undefined> {
    if (size <= SMALL_BYTES) return;
    const failure = await this.learnLimits(until);
    if (failure || size <= this.limits.maxSize) return failure;
    const message = `the server takes requests of at most ${this.limits.maxSize} bytes`;
    return new Failure("OUT_OF_RANGE", "BODY_TOO_LARGE", message);
  }
}

/** The first half is empty if there is only one. */
export function halves<T>(items: T[]): T[][] {
  return [items.slice(0, items.length >> 1), items.slice(items.length >> 1)];
}
