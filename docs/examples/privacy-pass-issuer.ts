// A Privacy Pass issuer of privately verifiable tokens (RFC 9578, type 1), with the origin that redeems them.
//
//     ECCD_TOKEN=... node privacy-pass-issuer.js PORT KEY ISSUER_NAME
//
// KEY is a stored voprf-p384 key, and the token needs the jobs oprf_blind_evaluate and oprf_verify.
// It issues to whoever asks: put your attester in front of /token-request.

import { createHash, randomBytes } from "node:crypto";
import { type Answer, client, serve } from "./serve.js";

const [port, key, issuerName] = process.argv.slice(2);
const { currentVersion: keyVersion, versions } = await client.getKey({ name: key });
const [{ publicKey }] = versions.filter(({ version }) => version === keyVersion);

const sha256 = (data: Buffer) => createHash("sha256").update(data).digest();
const base64url = (data: Buffer) => data.toString("base64").replaceAll("+", "-").replaceAll("/", "_");
const TYPE = Buffer.of(0, 1);
const keyId = sha256(publicKey);
// The spent nonces live in memory, so the challenge has a context that ends with them.
const spent = new Set<string>();
const name = Buffer.from(issuerName);
const challenge = Buffer.concat([
  TYPE,
  Buffer.of(0, name.length),
  name,
  Buffer.of(32),
  randomBytes(32),
  Buffer.of(0, 0),
]);

async function issue(request: Buffer): Promise<Answer> {
  if (!request.subarray(0, 3).equals(Buffer.of(...TYPE, keyId[31])) || request.length !== 52)
    return { status: 422 };
  const blindedElements = [request.subarray(3)];
  const { evaluatedElements, proof } = await client.oprfBlindEvaluate({ key, keyVersion, blindedElements });
  const headers = { "content-type": "application/private-token-response" };
  return { status: 200, headers, body: Buffer.concat([...evaluatedElements, proof]) };
}

/** A token is its type, a nonce, the challenge's digest and the key's id, and then their authenticator. */
async function redeem(token: Buffer): Promise<boolean> {
  if (token.length !== 146) return false;
  const nonce = token.subarray(2, 34);
  const input = Buffer.concat([TYPE, nonce, sha256(challenge), keyId]);
  if (!input.equals(token.subarray(0, 98))) return false;
  const { valid } = await client.oprfVerify({ key, keyVersion, input, output: token.subarray(98) });
  // Nothing is awaited between the test and the entry, so of two copies only one passes.
  if (!valid || spent.has(nonce.toString("hex"))) return false;
  spent.add(nonce.toString("hex"));
  return true;
}

serve(port, 422, async ({ url, headers }, body): Promise<Answer> => {
  if (url === "/.well-known/private-token-issuer-directory") {
    const keys = [{ "token-type": 1, "token-key": base64url(publicKey) }];
    return {
      status: 200,
      headers: { "content-type": "application/private-token-issuer-directory" },
      body: JSON.stringify({ "issuer-request-uri": "/token-request", "token-keys": keys }),
    };
  }
  if (url === "/token-request") {
    return headers["content-type"] === "application/private-token-request" ? issue(body) : { status: 415 };
  }
  const [, token = ""] = /^PrivateToken token="?([\w=-]+)/i.exec(headers.authorization ?? "") ?? [];
  if (await redeem(Buffer.from(token, "base64url"))) return { status: 200, body: "Welcome.\n" };
  const ask = `PrivateToken challenge="${base64url(challenge)}", token-key="${base64url(publicKey)}"`;
  return { status: 401, headers: { "www-authenticate": ask } };
});
