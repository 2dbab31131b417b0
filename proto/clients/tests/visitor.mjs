// Uses a recipe through a client library that shares no code with eccd: `visitor.mjs ohttp|pass URL`.

import assert from "node:assert/strict";
import * as pass from "@cloudflare/privacypass-ts";
import { Client, PublicKeyConfig } from "ohttp-js";

const [recipe, origin] = process.argv.slice(2);

async function visitGateway() {
  const url = `${origin}/.well-known/ohttp-gateway`;
  const keys = Buffer.from(await (await fetch(url)).arrayBuffer());
  assert.equal(keys.readUint16BE(0), keys.length - 2);
  const config = new PublicKeyConfig(keys[2], ...[3, 39, 41].map((at) => keys.readUint16BE(at)));
  const kem = await config.suite.kemContext();
  config.publicKey = await kem.deserializePublicKey(new Uint8Array(keys.subarray(5, 37)));
  const client = new Client(config);
  const ask = async (path, options) => {
    const context = await client.encapsulateRequest(new Request(`https://target.example${path}`, options));
    return context.decapsulateResponse(await fetch(context.request.request(url)));
  };
  const echoes = Array.from({ length: 20 }, async (_, i) => {
    const response = await ask(`//echo/${i}`, { method: "POST", body: `body ${i}` });
    assert.equal(await response.text(), `/echo/${i} body ${i}`);
  });
  await Promise.all(echoes);
  assert.equal((await ask("/")).status, 501);

  const garbage = await client.encapsulate(Uint8Array.of(0xff));
  assert.equal((await garbage.decapsulateResponse(await fetch(garbage.request.request(url)))).status, 400);
  for (const at of [0, 2, 10, 40]) {
    const body = garbage.request.encode();
    body[at] ^= 1;
    const response = await fetch(url, {
      method: "POST",
      headers: { "content-type": "message/ohttp-req" },
      body,
    });
    assert.equal(response.status, 400);
  }
}

async function visitIssuer() {
  const directory = await (await fetch(origin + pass.PRIVATE_TOKEN_ISSUER_DIRECTORY)).json();
  const issuer = origin + directory["issuer-request-uri"];
  const [{ challenge, tokenKey }] = pass.WWWAuthenticateHeader.parse(
    (await fetch(origin)).headers.get("www-authenticate"),
  );
  assert.deepEqual(Buffer.from(directory["token-keys"][0]["token-key"], "base64url"), Buffer.from(tokenKey));
  const obtain = async (challenge) => {
    const client = new pass.privateVerif.Client();
    const request = await client.createTokenRequest(challenge, tokenKey);
    // This checks the issuer's proof.
    return client.finalize(
      client.deserializeTokenResponse(await pass.sendTokenRequest(request.serialize(), issuer)),
    );
  };
  const spend = async (token) => {
    const headers = { authorization: new pass.AuthorizationHeader(token).toString(true) };
    return (await fetch(origin, { headers })).status;
  };
  const token = await obtain(challenge);
  token.authenticator[0] ^= 1;
  assert.equal(await spend(token), 401);
  token.authenticator[0] ^= 1;
  assert.deepEqual((await Promise.all([spend(token), spend(token)])).sort(), [200, 401]);
  assert.equal(await spend(await obtain(new pass.TokenChallenge(1, "another", new Uint8Array()))), 401);
  await assert.rejects(pass.sendTokenRequest(new Uint8Array(52), issuer), /422/);
}

await { ohttp: visitGateway, pass: visitIssuer }[recipe]();
