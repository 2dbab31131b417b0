// An Oblivious HTTP gateway (RFC 9458) whose private key stays in eccd.
//
//     ECCD_TOKEN=... node ohttp-gateway.js PORT KEY TARGET_ORIGIN
//
// KEY is a stored hpke-x25519 key, and the token needs the job hpke_open. A version's number is its key id.

import { createCipheriv, hkdfSync, randomBytes } from "node:crypto";
import { BHttpDecoder, BHttpEncoder } from "bhttp-js";
import { client, serve } from "./serve.js";

const [port, key, target] = process.argv.slice(2);
const KEM = Buffer.from("0020", "hex"); // X25519
const SUITE = Buffer.from("00010001", "hex"); // HKDF-SHA256 and AES-128-GCM

async function keyConfiguration(): Promise<Buffer> {
  const { currentVersion, versions } = await client.getKey({ name: key });
  const current = versions.find(({ version }) => version === currentVersion);
  if (!current || currentVersion > 255) throw new Error("a key id has one byte, so use a new key");
  const config = Buffer.concat([Buffer.of(currentVersion), KEM, current.publicKey, Buffer.of(0, 4), SUITE]);
  return Buffer.concat([Buffer.of(0, config.length), config]);
}

/** Whatever host the request names, it goes to the target. Failures are sealed like any answer. */
async function forward(message: Uint8Array): Promise<Response> {
  let request: Request;
  try {
    request = new BHttpDecoder().decodeRequest(new Uint8Array(message));
  } catch {
    return new Response(null, { status: 400 });
  }
  const { pathname, search } = new URL(request.url);
  const url = Object.assign(new URL(target), { pathname, search });
  const body = request.body && (await request.arrayBuffer());
  const headers = new Headers(request.headers);
  headers.set("accept-encoding", "identity");
  const options = { method: request.method, headers, body, signal: AbortSignal.timeout(10_000) };
  return fetch(url, { ...options, redirect: "manual" }).catch(() => new Response(null, { status: 502 }));
}

function seal(secret: Buffer, enc: Buffer, message: Uint8Array): Buffer {
  const nonce = randomBytes(16);
  const derive = (label: string, length: number) =>
    Buffer.from(hkdfSync("sha256", secret, Buffer.concat([enc, nonce]), label, length));
  const cipher = createCipheriv("aes-128-gcm", derive("key", 16), derive("nonce", 12));
  return Buffer.concat([nonce, cipher.update(message), cipher.final(), cipher.getAuthTag()]);
}

serve(port, 400, async (request, body) => {
  if (request.url !== "/.well-known/ohttp-gateway") return { status: 404 };
  if (request.method === "GET") {
    return {
      status: 200,
      headers: { "content-type": "application/ohttp-keys" },
      body: await keyConfiguration(),
    };
  }
  if (request.headers["content-type"] !== "message/ohttp-req") return { status: 415 };
  const [header, enc] = [body.subarray(0, 7), body.subarray(7, 39)];
  if (!header.subarray(1).equals(Buffer.concat([KEM, SUITE]))) return { status: 400 };
  const { plaintext, exported } = await client.hpkeOpen({
    key,
    keyVersion: header[0],
    enc,
    ciphertext: body.subarray(39),
    info: Buffer.concat([Buffer.from("message/bhttp request\0"), header]),
    exports: [{ context: Buffer.from("message/bhttp response"), length: 16 }],
  });
  const response = await new BHttpEncoder().encodeResponse(await forward(plaintext));
  return {
    status: 200,
    headers: { "content-type": "message/ohttp-res" },
    body: seal(exported[0], enc, response),
  };
});
