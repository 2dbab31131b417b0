// What only the Node client has: copies of buffers, a bound on them, signals and its argument checks.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { type TestContext, test } from "node:test";
import { inspect } from "node:util";
import { Client } from "eccd";

const connect = (options = {}) =>
  new Client(process.env.ECCD_URL, { token: process.env.ECCD_TOKEN, ...options });
const sha256 = (message: Uint8Array) => createHash("sha256").update(message).digest();

test("a buffer may be used again at once, and answers share no memory", async () => {
  const [client, message] = [connect(), Buffer.alloc(8).subarray(3)];
  const calls = Array.from({ length: 50 }, (_, i) =>
    client.hash({ algorithm: "sha256", message: message.fill(i) }),
  );
  for (const [i, { digest }] of (await Promise.all(calls)).entries()) {
    assert.deepEqual(digest, sha256(message.fill(i)));
    assert.equal(digest.buffer.byteLength, 32);
  }
});

test("calls past maxQueuedBytes are refused, and room comes back", async () => {
  const client = connect({ maxQueuedBytes: 100_000 });
  const hash = () => client.hash({ algorithm: "sha256", message: Buffer.alloc(30_000) });
  for (let round = 0; round < 2; round++) {
    const outcomes = await Promise.allSettled([hash(), hash(), hash()]);
    const reasons = outcomes.map((outcome) => outcome.status === "rejected" && outcome.reason.reason);
    assert.deepEqual(reasons, [false, false, "CLIENT_FULL"]);
  }
});

test("an aborted signature is never made, and its neighbours are", async () => {
  const [client, controller] = [connect(), new AbortController()];
  const [request, options] = [{ key: "xmss", message: Buffer.alloc(1) }, { signal: controller.signal }];
  const before = await client.sign(request);
  const aborted = Array.from({ length: 50 }, () => client.sign(request, options));
  const kept = client.sign(request);
  controller.abort();
  await Promise.all(aborted.map((call) => assert.rejects(call, { name: "EccdError", reason: "CANCELLED" })));
  assert.equal((await kept).signaturesLeft, (before.signaturesLeft ?? 0n) - 1n);
  await assert.rejects(client.bulk("sign", { key: "ed", message: [request.message] }, options), {
    reason: "CANCELLED",
  });
});

/** Answers every request with one hash, the first only once it is released. */
async function holdFirst(t: TestContext) {
  const requests: IncomingMessage[] = [];
  let release = () => {};
  const server = createServer((request, response) => {
    const answer = () => void response.end('{"results": [{"hash": {"digest": "AA=="}}]}');
    if (requests.push(request) === 1) release = answer;
    else answer();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const client = new Client(url, { maxInFlight: 1, timeout: 600_000, retries: 0 });
  return { client, server, requests, release: () => release() };
}

test("a call that is aborted while it connects is not sent", async (t) => {
  const [{ client, server, requests }, controller] = [await holdFirst(t), new AbortController()];
  const call = client.rotateKey({ name: "k" }, { signal: controller.signal });
  controller.abort();
  await assert.rejects(call, { reason: "CANCELLED" });
  client.hash({}).catch(() => {});
  await once(server, "request");
  assert.equal(requests[0].url, "/v1/batch");
});

test("a request that nobody awaits frees its place", async (t) => {
  const [{ client, server }, controller] = [await holdFirst(t), new AbortController()];
  const held = client.hash({}, { signal: controller.signal });
  await once(server, "request");
  controller.abort();
  await assert.rejects(held, { reason: "CANCELLED" });
  assert.equal((await client.hash({}, { timeout: 10_000 })).digest.length, 1);
});

test("a busy connection is replaced", async (t) => {
  const { client, server, requests, release } = await holdFirst(t);
  const held = client.info({});
  await once(server, "request");
  const later = performance.now() + 61_000;
  t.mock.method(performance, "now", () => later);
  await client.info({});
  release();
  await held;
  await client.info({});
  assert.notEqual(requests[2].socket, requests[0].socket);
});

test("bad arguments fail their own call", async () => {
  const client = connect();
  const good = client.sign({ key: "ed", message: Buffer.alloc(1) });
  const isQuiet = (error: Error) => error instanceof TypeError && !error.message.includes("SECRET");
  // @ts-expect-error text is not bytes
  await assert.rejects(client.sign({ message: "SECRET" }), isQuiet);
  // @ts-expect-error there is no such field
  await assert.rejects(client.sign({ key_version: 1 }), isQuiet);
  // @ts-expect-error nor such a job
  await assert.rejects(client.bulk("toString", {}), isQuiet);
  await assert.rejects(client.sign({ key: "SECRET\ud800" }), isQuiet);
  await assert.rejects(client.sign({ keyVersion: -1 }), isQuiet);
  await assert.rejects(client.bulk("sign", { message: [Buffer.alloc(1)], context: [] }), isQuiet);
  assert.equal((await good).signature.length, 64);
});

test("a bulk result hides its secrets", async () => {
  const result = await connect().bulk("keyPair", {
    algorithm: "x25519",
    privateKey: [Buffer.alloc(32, 0xab)],
  });
  assert.deepEqual(result.privateKey, [Buffer.alloc(32, 0xab)]);
  assert.doesNotMatch(inspect(result), /ab ab ab/);
});
