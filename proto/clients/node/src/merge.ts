// Merges the calls that wait while other requests are in flight. There is no timer.

import { encode, type Members, type Method, type Outcome } from "./codec.js";
import { Failure, isAboutSize } from "./errors.js";
import { type Patience, type Until, wait } from "./retry.js";
import { batchOf, bulkOf, type Columns, halves, type Session, signingKey } from "./session.js";
import type { Exchange } from "./transport.js";

/** Fewer like calls than this share a Batch with others. */
const MIN_BULK_ROWS = 16;

/** A copy of a request, which its caller may now change. */
export interface Job {
  job: Method;
  fields: Members;
  /** Jobs of one shape differ only in their cells. Those with "" go by Batch. */
  shape: string;
  size: number;
}

/** One try of a job. */
interface Call {
  job: Job;
  deadline: number;
  inDoubt: boolean;
  hasLeft: boolean;
  /** Tells the request that it waits for. */
  leave?: () => void;
  settle: (outcome: Outcome) => void;
}

export function copyJob(job: Method, request: object): Job {
  const fields = encode(job.request, request);
  let [shared, cells, size, hasListOfBytes] = [job.wire, "", 64, false];
  for (const { wire, isCell, kind, repeated } of job.request) {
    const value = fields[wire];
    if (value === undefined) continue;
    if (isCell) {
      cells += ` ${wire}`;
      size += (value as string).length + 3;
    } else {
      shared += ` ${wire}${JSON.stringify(value)}`;
      // Such a list may be secret, and seldom comes twice.
      hasListOfBytes ||= repeated === true && kind === "bytes";
    }
  }
  return { job, fields, shape: cells && !hasListOfBytes ? shared + cells : "", size: size + shared.length };
}

/** Ends once all the callers have left. */
function whileAwaited(calls: Call[]): Until {
  const [controller, waiting] = [new AbortController(), stillWanted(calls)];
  let callers = waiting.length;
  const leave = () => {
    if (!--callers) controller.abort();
  };
  for (const call of waiting) call.leave = leave;
  return { deadline: Math.max(0, ...waiting.map((call) => call.deadline)), signal: controller.signal };
}

function stillWanted(calls: Call[]): Call[] {
  return calls.filter((call) => !call.hasLeft);
}

/** A Bulk request for jobs of one shape. */
function rowsOf(jobs: Job[]): Exchange<Outcome[]> {
  const { job, fields } = jobs[0] as Job;
  const shared = { ...fields };
  const cells = job.request.filter((field) => field.isCell && field.wire in fields);
  const columns: Columns = new Map(
    cells.map(({ wire }) => [wire, jobs.map((j) => j.fields[wire] as string)]),
  );
  for (const [name, values] of columns) {
    // The server prepares a shared key once. Secrets are never compared.
    const isCandidate = name.endsWith("public_key") && columns.size > 1;
    if (isCandidate && values.every((value) => value === fields[name])) columns.delete(name);
    else delete shared[name];
  }
  return bulkOf(job, shared, columns);
}

export class Merger {
  /** The oldest shape first. */
  readonly #waiting = new Map<string, Set<Call>>();
  #inFlight = 0;
  #isGathering = false;

  constructor(readonly session: Session) {}

  async run(job: Job, patience: Patience, inDoubt: boolean): Promise<Outcome> {
    const call: Call = { job, deadline: patience.deadline, inDoubt, hasLeft: false, settle: () => {} };
    const outcome = await wait<Members>(patience, (settle) => {
      call.settle = settle;
      this.#waiting.set(job.shape, (this.#waiting.get(job.shape) ?? new Set<Call>()).add(call));
      this.#wake();
    });
    if (outcome instanceof Failure) {
      call.hasLeft = true;
      call.leave?.();
      this.#remove(call);
    }
    return outcome;
  }

  #remove(call: Call): void {
    const like = this.#waiting.get(call.job.shape);
    if (like?.delete(call) && !like.size) this.#waiting.delete(call.job.shape);
  }

  #wake(): void {
    if (this.#isGathering || !this.#waiting.size || this.#inFlight >= this.session.maxInFlight) return;
    this.#isGathering = true;
    // Lets the callbacks of this turn of the event loop add their calls.
    setImmediate(() => {
      this.#isGathering = false;
      while (this.#waiting.size && this.#inFlight < this.session.maxInFlight) void this.#work(this.#take());
    });
  }

  async #work(calls: Call[]): Promise<void> {
    this.#inFlight++;
    try {
      await this.#send(await this.#repeatable(calls));
    } catch (fault) {
      // No caller may be left waiting.
      for (const call of calls) call.settle(new Failure("INTERNAL", "INTERNAL", (fault as Error).name));
    }
    this.#inFlight--;
    this.#wake();
  }

  /** The oldest shape alone if it has enough calls, or else a mix of the rare ones. */
  #take(): Call[] {
    const calls: Call[] = [];
    let room = this.session.limits.size;
    for (const [shape, like] of this.#waiting) {
      const [isBulk, before] = [shape !== "" && like.size >= MIN_BULK_ROWS, calls.length];
      if (isBulk && before) continue;
      for (const call of like) {
        room -= call.job.size;
        if ((calls.length && room < 0) || calls.length === this.session.limits.jobs) {
          if (calls.length > before && this.#waiting.delete(shape)) this.#waiting.set(shape, like);
          return calls;
        }
        like.delete(call);
        calls.push(call);
      }
      this.#waiting.delete(shape);
      if (isBulk) break;
    }
    return calls;
  }

  /** Leaves out, and answers, the signatures that must not be asked for again. */
  async #repeatable(calls: Call[]): Promise<Call[]> {
    const obstacles = new Map<string, Failure | undefined>();
    const cleared = [];
    const doubted = (call: Call) => call.inDoubt && signingKey(call.job.job, call.job.fields);
    for (const call of calls) {
      const key = doubted(call);
      if (key && !obstacles.has(key)) {
        const like = calls.filter((other) => doubted(other) === key);
        obstacles.set(key, await this.session.obstacle(key, whileAwaited(like)));
      }
      const obstacle = key && obstacles.get(key);
      if (obstacle) call.settle(obstacle);
      else cleared.push(call);
    }
    return cleared;
  }

  async #send(wanted: Call[]): Promise<void> {
    let calls = stillWanted(wanted);
    if (!calls.length) return;
    const [until, isShared, shape] = [whileAwaited(calls), calls.length > 1, calls[0]?.job.shape];
    const isBulk = isShared && shape && calls.every((call) => call.job.shape === shape);
    const encode = () => (isBulk ? rowsOf : batchOf)(calls.map((call) => call.job));
    const planned = calls.length;
    const revise = () => {
      calls = stillWanted(calls);
      return calls.length < planned ? encode() : undefined;
    };
    const outcomes = await this.session.post(encode(), until, revise);
    const crowded: Call[] = [];
    calls.forEach((call, i) => {
      const outcome = outcomes instanceof Failure ? outcomes : (outcomes[i] as Outcome);
      if (isShared && isAboutSize(outcome)) crowded.push(call);
      else call.settle(outcome);
    });
    for (const half of halves(crowded)) await this.#send(half);
  }
}
