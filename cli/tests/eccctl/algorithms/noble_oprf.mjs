// Runs RFC 9497 between eccctl and @noble/curves, each as client and as server.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";

const noble = (name) => import(`${process.env.NODE_PATH}/@noble/curves/${name}.js`);
const nist = await noble("nist");
const groups = {
  ristretto255: (await noble("ed25519")).ristretto255_oprf,
  decaf448: (await noble("ed448")).decaf448_oprf,
  p256: nist.p256_oprf,
  p384: nist.p384_oprf,
  p521: nist.p521_oprf,
};

const hex = (bytes) => Buffer.from(bytes).toString("hex");
const unhex = (text) => Buffer.from(text, "hex");
const input = Buffer.from("ann");

/** The values that `eccctl oprf` prints, without their names. */
function eccctl(words) {
  const output = execFileSync("eccctl", ["oprf", ...words.trim().split(/ +/)], { encoding: "utf8" });
  return output.trim().split("\n").map((line) => unhex(line.split(" ").pop()));
}

function check(algorithm, mode, peer) {
  const { secretKey, publicKey } = peer.generateKeyPair();
  writeFileSync("key", hex(secretKey), { mode: 0o600 });
  const info = mode === "poprf" ? "--info week-1" : "";
  const key = `--algorithm ${algorithm} --key-file key ${info}`;
  const expected = hex(eccctl(`evaluate ${key} ann`)[0]);

  const blinds = [1, 2].map(() => (mode === "poprf" ? peer.blind(input, publicKey) : peer.blind(input)));
  const answer = eccctl(`blind-evaluate ${key} ${blinds.map((one) => hex(one.blinded)).join(" ")}`);
  const items = blinds.map((one, i) => ({ ...one, input, evaluated: answer[i] }));
  const outputs = {
    oprf: () => items.map((item) => peer.finalize(input, item.blind, item.evaluated)),
    voprf: () => peer.finalizeBatch(items, publicKey, answer[2]),
    poprf: () => peer.finalizeBatch(items, answer[2], blinds[0].tweakedKey),
  }[mode]();
  assert.deepEqual(outputs.map(hex), [expected, expected], algorithm);

  const client = `--algorithm ${algorithm} --blind-file ${algorithm}.blind`;
  const [blinded] = eccctl(`blind ${client} ann`);
  const { evaluated, proof } = {
    oprf: () => ({ evaluated: peer.blindEvaluate(secretKey, blinded) }),
    voprf: () => peer.blindEvaluate(secretKey, publicKey, blinded),
    poprf: () => peer.blindEvaluate(secretKey, blinded),
  }[mode]();
  const proven = proof ? `--proof ${hex(proof)} --blinded-element ${hex(blinded)} --public-key ${hex(publicKey)}` : "";
  const [output] = eccctl(`finalize ${client} --evaluated-element ${hex(evaluated)} ${proven} ${info} ann`);
  assert.equal(hex(output), expected, algorithm);
}

let suites = 0;
for (const [group, { oprf, voprf, poprf }] of Object.entries(groups)) {
  for (const [mode, peer] of Object.entries({ oprf, voprf, poprf: poprf(Buffer.from("week-1")) })) {
    check(`${mode}-${group}`, mode, peer);
    suites += 1;
  }
}
console.log(`${suites} suites agree`);
