// One HTTP/1.1 request at a time on each connection of a pool.

import http from "node:http";
import https from "node:https";
import { isIPv4 } from "node:net";
import { createSecureContext, TLSSocket } from "node:tls";
import { decodeFailure, type Json } from "./codec.js";
import { BAD_ANSWER, badOptions, Failure, TIMED_OUT } from "./errors.js";
import type { Options } from "./options.js";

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

export function millisecondsLeft(deadline: number): number {
  return Math.max(0, Math.ceil(deadline - performance.now()));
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

function makeAgent(url: URL, { tls }: Options): http.Agent {
  const pool = { keepAlive: true, maxFreeSockets: MAX_IDLE_CONNECTIONS };
  if (url.protocol === "http:") return new http.Agent(pool);
  try {
    return new https.Agent({ secureContext: createSecureContext(tls), ...tls, ...pool });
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
  return failure;
}

export class Transport {
  readonly #url: URL;
  readonly #agent: http.Agent;
  readonly #headers: Record<string, string> = { "content-type": "application/json" };
  #renewedAt = performance.now();

  constructor(address: string, options: Options) {
    this.#url = parse(address, options);
    this.#agent = makeAgent(this.#url, options);
    const token = options.token?.trim();
    if (token && /[^ -~]/.test(token)) throw badOptions("the token must be one line of ASCII");
    if (token) this.#headers.authorization = `Bearer ${token}`;
  }

  /** Sends it once, and never rejects. `route` is such as `GET /v1/info`. */
  request<T>(
    route: string,
    body: string,
    deadline: number,
    decode: (answer: Json) => T,
  ): Promise<T | Failure> {
    if (performance.now() > this.#renewedAt + CONNECTION_MS) this.renew();
    const [method, path] = route.split(" ");
    const left = millisecondsLeft(deadline);
    const headers = { ...this.#headers, "grpc-timeout": `${Math.min(left + 1, 1e8 - 1)}m` };
    const isSecure = this.#url.protocol === "https:";
    const request = (isSecure ? https : http).request(this.#url, {
      method,
      path,
      headers,
      agent: this.#agent,
    });
    let isConnected = false;
    const timers: NodeJS.Timeout[] = [];
    return new Promise<T | Failure>((resolve) => {
      const fail = (failure: Failure) => {
        resolve(isConnected ? failure : failure.unsent());
        // Its answer may still come, and the next request would take it for its own.
        request.destroy();
      };
      timers.push(setTimeout(fail, left, TIMED_OUT));
      request.on("socket", (socket) => {
        isConnected = request.reusedSocket;
        if (isConnected) return;
        socket.once(isSecure ? "secureConnect" : "connect", () => {
          isConnected = true;
          clearTimeout(timers[1]);
        });
        const slow = new Failure("UNAVAILABLE", "CONNECTION_FAILED", "connecting took too long");
        timers.push(setTimeout(fail, CONNECT_MS, slow));
      });
      request.on("error", (error) => fail(connectionFailure(error, request)));
      request.on("response", (response) => {
        const chunks: Buffer[] = [];
        let size = 0;
        response.on("error", (error) => fail(connectionFailure(error, request)));
        response.on("data", (chunk: Buffer) => {
          chunks.push(chunk);
          size += chunk.length;
          if (size > MAX_ANSWER_BYTES) fail(BAD_ANSWER);
        });
        response.on("end", () => {
          resolve(
            response.statusCode === 200 ? (read(chunks, decode) ?? BAD_ANSWER) : refusal(response, chunks),
          );
        });
      });
      request.end(body);
    }).finally(() => timers.forEach(clearTimeout));
  }

  /** Closes the idle connections. */
  renew(): void {
    this.#renewedAt = performance.now();
    for (const socket of Object.values(this.#agent.freeSockets).flat()) socket?.destroy();
  }
}
