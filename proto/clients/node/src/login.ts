// Logs in to a role, and again before the token ends. There is no timer: calls set it off.

import { createReadStream } from "node:fs";
import { text } from "node:stream/consumers";
import { decode, type Json } from "./codec.js";
import { BAD_ANSWER, badOptions, Failure, hasReason } from "./errors.js";
import { calls } from "./methods.js";
import type { Options } from "./options.js";
import { type Until, wait } from "./retry.js";
import { type Exchange, isOneLine, type Transport } from "./transport.js";

/** A login is not its first caller's, so it has a limit of its own. */
const LOGIN_MS = 20_000;
/** With no token, a failed login answers for the next ones this long. */
const PAUSE_MS = 1000;
const MAX_JWT_BYTES = 16 << 10;
/** A token, with times of the monotonic clock. */
const NO_TOKEN = { token: "", renewAt: 0, endsAt: 0 };
type Held = typeof NO_TOKEN;

const noJwt = (message: string) => new Failure("UNAVAILABLE", "JWT_UNAVAILABLE", message);

/** Never rejects. A path or the text of an error may hold a secret, so neither is shown. */
async function readJwt({ jwtFile, getJwt }: Options): Promise<string | Failure> {
  let given: unknown;
  try {
    given = await (jwtFile ? text(createReadStream(jwtFile, { end: 2 * MAX_JWT_BYTES })) : getJwt?.());
  } catch (error) {
    const cause = error as NodeJS.ErrnoException | undefined;
    return noJwt(jwtFile ? `cannot read jwtFile: ${cause?.code}` : `getJwt threw ${cause?.name}`);
  }
  if (typeof given !== "string") return noJwt(`getJwt gave ${typeof given}, not a string`);
  // This takes off a byte order mark too.
  const jwt = given.trim();
  const fits = jwt && isOneLine(jwt) && jwt.length <= MAX_JWT_BYTES;
  return fits ? jwt : noJwt("the JWT must be one line of ASCII, of 1 byte to 16 KiB");
}

/** Stands in for a Transport, and adds the role's token to each request. */
export class Login {
  readonly #transport: Transport;
  readonly #options: Options;
  #held = NO_TOKEN;
  #underWay: Promise<Held | Failure> | undefined;
  #pause: { failure: Failure; endsAt: number } | undefined;

  constructor(transport: Transport, { role, token, jwtFile, getJwt, tls }: Options) {
    if (!role || token?.trim()) throw badOptions("a login needs a role, and no token");
    if (jwtFile && getJwt) throw badOptions("give jwtFile or getJwt, not both");
    if (!(jwtFile || getJwt || tls)) throw badOptions("a role needs jwtFile, getJwt or a client certificate");
    this.#transport = transport;
    this.#options = { role, jwtFile, getJwt };
  }

  /** Nothing of a request has run whose token is refused, so it is sent once more. */
  async request<T>(
    exchange: Exchange<T>,
    until: Until,
    revise?: () => Exchange<T> | undefined,
  ): Promise<T | Failure> {
    for (let isLast = false; ; isLast = true) {
      const held = await this.#current(until);
      if (held instanceof Failure) return held;
      const outcome = await this.#transport.request(exchange, until, revise, held.token);
      if (isLast || !hasReason(outcome, "INVALID_TOKEN")) return outcome;
      if (this.#held.token === held.token) this.#held = NO_TOKEN;
    }
  }

  /** Waits for a login only if the token has ended. */
  #current(until: Until): Held | Failure | Promise<Held | Failure> {
    const now = performance.now();
    if (this.#pause && now < this.#pause.endsAt) return this.#pause.failure.unsent();
    if (now >= this.#held.renewAt) this.#underWay ??= this.#renew();
    if (now < this.#held.endsAt) return this.#held;
    return wait<Held>(until, (settle) => this.#underWay?.then(settle));
  }

  async #renew(): Promise<Held | Failure> {
    const outcome = await this.#logIn({ deadline: performance.now() + LOGIN_MS, signal: undefined });
    this.#underWay = undefined;
    if (outcome instanceof Failure) {
      const left = Math.max(0, this.#held.endsAt - performance.now());
      this.#held = { ...this.#held, renewAt: this.#held.endsAt - (left * 3) / 4 };
      if (!left) this.#pause = { failure: outcome, endsAt: performance.now() + PAUSE_MS };
      return outcome.unsent();
    }
    this.#held = outcome;
    return outcome;
  }

  async #logIn(until: Until): Promise<Held | Failure> {
    const { role, jwtFile, getJwt } = this.#options;
    let jwt: string | Failure | undefined;
    if (jwtFile || getJwt) jwt = await wait<string>(until, (settle) => readJwt(this.#options).then(settle));
    if (jwt instanceof Failure) return jwt;
    // Counted from before the request, the token never seems to last longer than it does.
    const start = performance.now();
    const read = (answer: Json) => {
      const { token, ttl } = decode(calls.login.response, answer) as { token: string; ttl: number };
      if (!(token && isOneLine(token) && ttl > 0)) return BAD_ANSWER;
      return { token, renewAt: start + (ttl * 2000) / 3, endsAt: start + ttl * 1000 };
    };
    const body = JSON.stringify({ role, jwt });
    return this.#transport.request({ route: calls.login.route, body, decode: read }, until);
  }
}
