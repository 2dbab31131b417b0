// What the two recipes share: a client of eccd, and an HTTP server on loopback.

import { createServer, type IncomingMessage } from "node:http";
import { buffer } from "node:stream/consumers";
import { Client, EccdError } from "eccd";

const MAX_BODY_BYTES = 1 << 20;

export const client = new Client(process.env.ECCD_URL, { token: process.env.ECCD_TOKEN });

export interface Answer {
  status: number;
  headers?: Record<string, string>;
  body?: Uint8Array | string;
}

/** A job that eccd refuses for its input gets the status `invalid`, and no word of the cause. */
export function serve(
  port: string,
  invalid: number,
  handle: (request: IncomingMessage, body: Buffer) => Promise<Answer>,
) {
  const answer = async (request: IncomingMessage): Promise<Answer> => {
    if (request.headers["transfer-encoding"]) return { status: 411 };
    if (Number(request.headers["content-length"]) > MAX_BODY_BYTES) return { status: 413 };
    try {
      return await handle(request, await buffer(request));
    } catch (error) {
      const codes = ["INVALID_ARGUMENT", "FAILED_PRECONDITION", "NOT_FOUND"];
      if (error instanceof EccdError && codes.includes(error.code)) return { status: invalid };
      console.error(error);
      return { status: 503 };
    }
  };
  createServer(async (request, response) => {
    const { status, headers, body } = await answer(request);
    response.writeHead(status, headers).end(body);
  }).listen(Number(port), "127.0.0.1");
}
