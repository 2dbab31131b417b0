import { Bulk, type BulkRequest, type BulkResult } from "./bulk.js";
import { encode, type Method } from "./codec.js";
import { badOptions, EccdError, Failure } from "./errors.js";
import { Login } from "./login.js";
import { copyJob, Merger } from "./merge.js";
import type { Jobs } from "./messages.js";
import { jobs, Methods } from "./methods.js";
import type { CallOptions, Options } from "./options.js";
import { retry } from "./retry.js";
import { Session } from "./session.js";
import { Transport } from "./transport.js";

/** About what a waiting call takes beside its fields. */
const CALL_BYTES = 256;

/** Share one across the program: concurrent calls are merged, so that the server runs them side by side. */
export class Client extends Methods {
  readonly #transport: Transport;
  readonly #merger: Merger;
  readonly #maxQueuedBytes: number;
  #queuedBytes = 0;
  #isClosed = false;

  /** No connection is made before the first call, and an idle one does not keep the process alive. */
  constructor(url = "http://127.0.0.1:7748", options: Options = {}) {
    super();
    const { timeout = 30_000, retries = 8, maxInFlight = 4, maxQueuedBytes = 256 << 20 } = options;
    if (!(timeout > 0 && retries >= 0 && maxInFlight >= 1 && maxQueuedBytes > 0)) {
      throw badOptions("timeout, retries, maxInFlight or maxQueuedBytes is out of range");
    }
    const transport = new Transport(url, options);
    const logsIn = options.role || options.jwtFile || options.getJwt;
    const sender = logsIn ? new Login(transport, options) : transport;
    this.#transport = transport;
    this.#merger = new Merger(new Session(sender, timeout, retries, maxInFlight));
    this.#maxQueuedBytes = maxQueuedBytes;
  }

  /** Runs the job for each row of the fields that are arrays. Leave those unchanged until it ends. */
  async bulk<J extends keyof Jobs>(
    job: J,
    request: BulkRequest<Jobs[J]["request"]>,
    options?: CallOptions,
  ): Promise<BulkResult<Jobs[J]["response"]>> {
    if (!Object.hasOwn(jobs, job))
      throw new TypeError(`there is no job ${job}; there are ${Object.keys(jobs)}`);
    return (await new Bulk(this.#session(), jobs[job], request, options).run()) as never;
  }

  /** Calls under way finish, and later ones fail. */
  close(): void {
    this.#isClosed = true;
    this.#transport.renew();
  }

  protected async runJob<T>(method: Method, request: object, options?: CallOptions): Promise<T> {
    const patience = this.#session().patience(options);
    const job = copyJob(method, request);
    const size = job.size + CALL_BYTES;
    if (this.#queuedBytes && this.#queuedBytes + size > this.#maxQueuedBytes) {
      throw new EccdError(
        "RESOURCE_EXHAUSTED",
        "CLIENT_FULL",
        "the unanswered calls have reached maxQueuedBytes",
      );
    }
    this.#queuedBytes += size;
    const outcome = await retry(patience, true, (inDoubt) => this.#merger.run(job, patience, inDoubt));
    this.#queuedBytes -= size;
    if (outcome instanceof Failure) throw outcome.toError();
    return outcome as T;
  }

  /** Only a call that reads is ever sent twice. */
  protected async runCall<T>(method: Method, request: object, options?: CallOptions): Promise<T> {
    const session = this.#session();
    const [patience, fields] = [session.patience(options), encode(method.request, request)];
    const outcome = await retry(patience, method.route.startsWith("GET "), () =>
      session.call<T>(method, fields, patience),
    );
    if (outcome instanceof Failure) throw outcome.toError();
    return outcome;
  }

  #session(): Session {
    if (this.#isClosed) throw new EccdError("CANCELLED", "CLIENT_CLOSED", "the client has been closed");
    return this.#merger.session;
  }
}
