// One HTTP/1.1 request at a time on each connection of a pool.

import http from "node:http";
import https from "node:https";
import { isIPv4 } from "node:net";
import { createSecureContext, TLSSocket } from "node:tls";
import { decodeFailure, type Json } from "./codec.js";
import { BAD_ANSWER, badOptions, Failure, hasReason } from "./errors.js";
import type { Options } from "./options.js";
import { millisecondsLeft, type Until, wait } from "./retry.js";

const CONNECT_MS = 10_000;
/** Connections are replaced this often, so that a busy client finds new replicas. */
const CONNECTION_MS = 60_000;
const MAX_IDLE_CONNECTIONS = 16;
const MAX_ANSWER_BYTES = 256 << 20;
const PROXY_CODES: Record<number, string> = {
  429: "RESOURCE_EXHAUSTED",
  502: "UNAVAILABLE",
  503: "UNAVAILABLE",
  504: "DEADLINE_EXCEEDED",
};

/** A request, and how to read its answer. */
export interface Exchange<T> {
  /** Such as `GET /v1/info`. */
  route: string;
  body: string;
  decode: (answer: Json) => T;
  jobs?: number;
}

export function isOneLine(text: string): boolean {
  return !/[^ -~]/.test(text);
}

function parse(address: string, { tls, allowPlaintext }: Options): URL {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !["http:", "https:"].includes(url.protocol) || url.href !== `${url.origin}/`) {
    throw badOptions("the URL must be http://HOST:PORT or https://HOST:PORT");
  }
  const host = url.hostname;
  const isLoopback = host === "localhost" || host === "[::1]" || (isIPv4(host) && host.startsWith("127."));
  if (url.protocol === "http:" && tls) throw badOptions("TLS options need an https:// URL");
  if (url.protocol === "http:" && !isLoopback && !allowPlaintext) {
    throw badOptions(
      `${host} is not loopback, and http:// would send tokens, keys and messages there in plain text; ` +
        "use https://, or allowPlaintext",
    );
  }
  return url;
}

function agentMaker(url: URL, { tls }: Options): () => http.Agent {
  const pool = { keepAlive: true, maxFreeSockets: MAX_IDLE_CONNECTIONS };
  if (url.protocol === "http:") return () => new http.Agent(pool);
  try {
    const options = { secureContext: createSecureContext(tls), ...tls, ...pool };
    return () => new https.Agent(options);
  } catch (error) {
    throw badOptions(`cannot set up TLS: ${(error as NodeJS.ErrnoException).code}`);
  }
}

function connectionFailure(error: NodeJS.ErrnoException, request: http.ClientRequest): Failure {
  const isDistrusted = request.socket instanceof TLSSocket && request.socket.authorizationError;
  return isDistrusted || /^(ERR_SSL|ERR_TLS|EPROTO)/.test(error.code ?? "")
    ? new Failure("FAILED_PRECONDITION", "TLS_FAILED", error.message)
    : new Failure("UNAVAILABLE", "CONNECTION_FAILED", error.message || `${error.code}`);
}

/** What a decoder throws is dropped, since it may quote the answer. */
function read<T>(body: Buffer[], decode: (answer: Json) => T): T | undefined {
  try {
    return decode(JSON.parse(Buffer.concat(body).toString()));
  } catch {
    return undefined;
  }
}

function refusal({ statusCode = 0, headers }: http.IncomingMessage, body: Buffer[]): Failure {
  const failure =
    read(body, (answer) => decodeFailure(answer.error)) ??
    new Failure(PROXY_CODES[statusCode] ?? "UNKNOWN", "", `HTTP status ${statusCode}`);
  failure.retryAfter = 1000 * Math.max(0, Number(headers["retry-after"]) || 0);
  // The server gives these before it runs anything.
  failure.isUnsent = hasReason(failure, "INVALID_TOKEN", "RATE_EXCEEDED");
  return failure;
}

export class Transport {
  readonly #url: URL;
  readonly #makeAgent: () => http.Agent;
  #agent: http.Agent;
  readonly #headers: Record<string, string> = { "content-type": "application/json" };
  #renewedAt = performance.now();

  constructor(address: string, options: Options) {
    this.#url = parse(address, options);
    this.#makeAgent = agentMaker(this.#url, options);
    this.#agent = this.#makeAgent();
    const token = options.token?.trim();
    if (token && !isOneLine(token)) throw badOptions("the token must be one line of ASCII");
    if (token) this.#headers.authorization = `Bearer ${token}`;
  }

  /**
   * Sends it once, and never rejects. Between connecting and writing, `revise` may give another
   * exchange for the same route.
   */
  async request<T>(
    planned: Exchange<T>,
    until: Until,
    revise?: () => Exchange<T> | undefined,
    token?: string,
  ): Promise<T | Failure> {
    if (performance.now() > this.#renewedAt + CONNECTION_MS) this.renew();
    const [method, path] = planned.route.split(" ");
    const left = millisecondsLeft(until.deadline);
    const headers = { ...this.#headers };
    headers["grpc-timeout"] = `${Math.min(left + 1, 1e8 - 1)}m`;
    if (token) headers.authorization = `Bearer ${token}`;
    const isSecure = this.#url.protocol === "https:";
    let request: http.ClientRequest | undefined;
    let connecting: NodeJS.Timeout | undefined;
    const outcome = await wait<T>(until, (resolve) => {
      const sent = (isSecure ? https : http).request(this.#url, {
        method,
        path,
        headers,
        agent: this.#agent,
      });
      request = sent;
      let [exchange, isConnected] = [planned, false];
      const fail = (failure: Failure) => resolve(isConnected ? failure : failure.unsent());
      const write = () => {
        clearTimeout(connecting);
        if (until.signal?.aborted || !millisecondsLeft(until.deadline)) return;
        isConnected = true;
        exchange = revise?.() ?? planned;
        sent.end(exchange.body);
      };
      sent.on("socket", (socket) => {
        if (sent.reusedSocket) return write();
        socket.once(isSecure ? "secureConnect" : "connect", write);
        const slow = new Failure("UNAVAILABLE", "CONNECTION_FAILED", "connecting took too long");
        connecting = setTimeout(fail, CONNECT_MS, slow);
      });
      sent.on("error", (error) => fail(connectionFailure(error, sent)));
      sent.on("response", (response) => {
        const chunks: Buffer[] = [];
        let size = 0;
        response.on("error", (error) => fail(connectionFailure(error, sent)));
        response.on("data", (chunk: Buffer) => {
          chunks.push(chunk);
          size += chunk.length;
          if (size > MAX_ANSWER_BYTES) fail(BAD_ANSWER);
        });
        response.on("end", () => {
          request = undefined;
          resolve(
            response.statusCode === 200
              ? (read(chunks, exchange.decode) ?? BAD_ANSWER)
              : refusal(response, chunks),
          );
        });
      });
    });
    clearTimeout(connecting);
    // Its answer may still come, and the next request would take it for its own.
    request?.destroy();
    return outcome;
  }

  /** Closes the idle connections now, and the others once they have their answers. */
  renew(): void {
    const old = this.#agent;
    [this.#agent, this.#renewedAt] = [this.#makeAgent(), performance.now()];
    old.maxFreeSockets = 0;
    for (const socket of Object.values(old.freeSockets).flat()) socket?.destroy();
  }
}
