// Runs the commands of conftest.py with the Node client.

import { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createInterface } from "node:readline";
import { inspect } from "node:util";
import { type CallOptions, Client, EccdError, type Options } from "eccd";

interface Command {
  open?: Options & { url: string; ca?: string; identity?: [string, string] };
  close?: true;
  bulk?: string;
  fields: object;
  columns: object;
  calls: { method: string; fields: object; timeout?: number }[];
  workers: number;
}

const camel = (name: string) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
const snake = (name: string) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

function native(name: string, value: unknown): unknown {
  if (name === "ttl" || name === "rotation_period") return Number.parseFloat(value as string);
  if (name === "get_jwt") return () => readFile(value as string, "utf8");
  if (name === "timeout") return (value as number) * 1000;
  if (name === "method" || name === "bulk") return camel(value as string);
  if (typeof value === "string" && value.startsWith("b64:")) return Buffer.from(value.slice(4), "base64");
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [camel(key), item]));
}

function plain(value: unknown): unknown {
  if (value instanceof Buffer) return value.toString("base64");
  if (value instanceof EccdError) return { code: value.code, reason: value.reason, message: value.message };
  if (typeof value === "bigint") return String(value);
  if (Array.isArray(value)) return value.map(plain);
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [snake(key), plain(item)]));
}

function connect({ url, ca, identity, ...options }: NonNullable<Command["open"]>): Client {
  const [cert, key] = (identity ?? []).map((path) => readFileSync(path));
  return new Client(url, { ...options, tls: ca ? { ca: readFileSync(ca), cert, key } : undefined });
}

async function runCalls(client: Client, { calls, workers }: Command): Promise<unknown[]> {
  const methods = client as unknown as Record<
    string,
    (fields: object, options: CallOptions) => Promise<unknown>
  >;
  const outcomes = new Array(calls.length);
  const work = async (_: unknown, first: number) => {
    for (let i = first; i < calls.length; i += workers) {
      const { method, fields, timeout } = calls[i];
      outcomes[i] = await methods[method](fields, { timeout }).catch((error) => error);
    }
  };
  await Promise.all(Array.from({ length: workers }, work));
  return outcomes;
}

async function runBulk(client: Client, command: Command): Promise<unknown[]> {
  const request = { ...command.fields, ...command.columns };
  const { errors, ...columns } = await client.bulk(command.bulk as "sign", request);
  const row = (i: number) =>
    Object.fromEntries(Object.entries(columns).map(([name, list]) => [name, list[i]]));
  return Object.values(columns)[0].map((_, i) => errors.get(i) ?? row(i));
}

let client = new Client();
for await (const line of createInterface(process.stdin)) {
  const command: Command = JSON.parse(line, native);
  const started = performance.now();
  let outcomes: unknown[] = [];
  try {
    if (command.open) client = connect(command.open);
    else if (command.close) client.close();
    else outcomes = await (command.bulk ? runBulk : runCalls)(client, command);
    const seconds = (performance.now() - started) / 1000;
    const shown = inspect([client, outcomes.slice(0, 4)], { depth: null, showHidden: true });
    console.log(JSON.stringify(plain({ seconds, outcomes, shown })));
  } catch (error) {
    if (!(error instanceof EccdError)) throw error;
    console.log(JSON.stringify(plain({ error })));
  }
}
