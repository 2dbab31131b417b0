import type { ConnectionOptions } from "node:tls";

export interface Options {
  token?: string | undefined;
  /** To log in to, in place of a token: by a JWT, or else by the client certificate. */
  role?: string | undefined;
  /** Holds the JWT, and is read at each login. */
  jwtFile?: string | undefined;
  /** Gives the JWT, and is called at each login. */
  getJwt?: (() => string | Promise<string>) | undefined;
  /** `ca` for a private authority; `cert` and `key` for a client certificate. */
  tls?: ConnectionOptions | undefined;
  /** Lets `http://` reach another machine. */
  allowPlaintext?: boolean | undefined;
  /** The milliseconds for a call that gives none, its retries included. The default is 30,000. */
  timeout?: number | undefined;
  /** How often a call is tried again where that is safe. The default is 8. */
  retries?: number | undefined;
  /** The most requests under way for merged calls, and for each `bulk`. The default is 4. */
  maxInFlight?: number | undefined;
  /** What the copies of unanswered jobs may take. Past it a call fails with CLIENT_FULL. The default is 256 MiB. */
  maxQueuedBytes?: number | undefined;
}

export interface CallOptions {
  /** In milliseconds, retries included. */
  timeout?: number | undefined;
  signal?: AbortSignal | undefined;
}
