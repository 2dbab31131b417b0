// When a failed call is tried again, and when its caller stops waiting.

import { CANCELLED, Failure, isPassing, NOT_REPEATABLE, TIMED_OUT } from "./errors.js";

const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 2000;

/** When a caller stops waiting. */
export interface Until {
  deadline: number;
  signal: AbortSignal | undefined;
}

export interface Patience extends Until {
  retries: number;
}

export function millisecondsLeft(deadline: number): number {
  return Math.max(0, Math.ceil(deadline - performance.now()));
}

/** A signal gets one listener, since adding thousands takes quadratic time. */
const listeners = new WeakMap<AbortSignal, Set<(failure: Failure) => void>>();

function listenersOf(signal: AbortSignal): Set<(failure: Failure) => void> {
  const known = listeners.get(signal);
  if (known) return known;
  const waiting = new Set<(failure: Failure) => void>();
  listeners.set(signal, waiting);
  signal.addEventListener("abort", () => {
    for (const leave of waiting) leave(CANCELLED);
  });
  return waiting;
}

/** Waits for what `start` hands to its callback, or for the deadline or the signal. */
export function wait<T>(
  { deadline, signal }: Until,
  start: (settle: (outcome: T | Failure) => void) => void,
): Promise<T | Failure> {
  return new Promise((resolve) => {
    if (signal?.aborted) return resolve(CANCELLED);
    const waiting = signal && listenersOf(signal);
    const settle = (outcome: T | Failure) => {
      clearTimeout(timer);
      waiting?.delete(settle);
      resolve(outcome);
    };
    const timer = setTimeout(settle, millisecondsLeft(deadline), TIMED_OUT);
    waiting?.add(settle);
    start(settle);
  });
}

/** `attempt` is told whether an earlier try may have run. What is not repeatable is sent at most once. */
export async function retry<T>(
  { deadline, retries, signal }: Patience,
  repeatable: boolean,
  attempt: (inDoubt: boolean) => Promise<T | Failure>,
): Promise<T | Failure> {
  let doubt: Failure | undefined;
  for (let tries = 0; !signal?.aborted; tries++) {
    if (!millisecondsLeft(deadline)) return TIMED_OUT;
    const outcome = await attempt(doubt !== undefined);
    if (outcome === NOT_REPEATABLE) return doubt ?? outcome;
    if (!(outcome instanceof Failure && isPassing(outcome) && (repeatable || outcome.isUnsent)))
      return outcome;
    const longest = Math.min(FIRST_PAUSE_MS * 2 ** tries, LONGEST_PAUSE_MS);
    const next = performance.now() + outcome.retryAfter + (longest * (1 + outcome.jitter)) / 2;
    if (tries >= retries || next >= deadline) return outcome;
    if (!outcome.isUnsent) doubt = outcome;
    await wait({ deadline: next, signal }, () => {});
  }
  return CANCELLED;
}
