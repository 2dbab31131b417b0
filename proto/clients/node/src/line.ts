// Where requests wait when the token's rate is used up.

import { Failure, hasReason } from "./errors.js";
import { type Until, wait } from "./retry.js";

/** The server saves up one second's jobs, so this wait loses none of the rate. */
const REFILL_MS = 1000;

/** Refused requests go again in order, and before new ones, so that none starves. */
export class Line {
  #last: Promise<void> | undefined;

  async send<T>(until: Until, attempt: () => Promise<T | Failure>): Promise<T | Failure> {
    let ahead = this.#last;
    let leave: (() => void) | undefined;
    try {
      for (;;) {
        const late = ahead && (await wait<void>(until, (settle) => ahead?.then(settle)));
        if (late instanceof Failure) return late;
        const outcome = await attempt();
        if (!hasReason(outcome, "RATE_EXCEEDED")) return outcome;
        const next = performance.now() + Math.max((outcome as Failure).retryAfter, REFILL_MS);
        if (next >= until.deadline) return outcome;
        if (!leave) {
          ahead = this.#last;
          this.#last = new Promise((resolve) => {
            leave = resolve;
          });
        }
        await wait({ deadline: next, signal: until.signal }, () => {});
      }
    } finally {
      leave?.();
    }
  }
}
