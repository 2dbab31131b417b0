// Between the messages and their JSON. No error shows a value.

import { inspect } from "node:util";
import { Failure } from "./errors.js";

export interface Field {
  name: string;
  /** Its name in the schema. */
  wire: string;
  kind:
    | "bool"
    | "bytes"
    | "double"
    | "string"
    | "uint32"
    | "uint64"
    | "map"
    | "Duration"
    | "Timestamp"
    | Field[];
  repeated?: true;
  optional?: true;
  secret?: true;
  /** The rows of one Bulk request may differ in their cells. */
  isCell?: true;
}

export interface Method {
  wire: string;
  route: string;
  request: Field[];
  response: Field[];
}

export type Members = Record<string, unknown>;
// biome-ignore lint/suspicious/noExplicitAny: the transport takes whatever a decoder throws as a bad answer
export type Json = any;
export type Outcome = Members | Failure;

export function encode(fields: Field[], message: object): Members {
  const encoded: Members = {};
  for (const [name, value] of Object.entries(message)) {
    const field = fields.find((field) => field.name === name);
    if (!field) throw new TypeError(`there is no field ${name}`);
    if (value === undefined || value === null) continue;
    if (field.repeated && !Array.isArray(value)) throw new TypeError(`${name} takes an array`);
    encoded[field.wire] = field.repeated
      ? Array.from(value, (item) => encodeValue(field, item))
      : encodeValue(field, value);
  }
  return encoded;
}

export function encodeValue({ name, kind }: Field, value: unknown): unknown {
  if (value instanceof Uint8Array) {
    if (kind === "bytes") return Buffer.from(value.buffer, value.byteOffset, value.length).toString("base64");
  } else if (typeof value === "string") {
    // For a lone surrogate the server would refuse the whole request, with the calls of others in it.
    if (kind === "string" && value.isWellFormed()) return value;
  } else if (typeof value === "number" && Number.isFinite(value)) {
    if (kind === "double" || (kind === "uint32" && value === value >>> 0)) return value;
    if (kind === "Duration") return `${value.toFixed(6)}s`;
  } else if (value instanceof Date) {
    if (kind === "Timestamp") return value.toISOString();
  } else if (typeof value === "object" && value) {
    if (kind === "map" && !Array.isArray(value)) {
      const text = (item: unknown) => encodeValue({ name, wire: name, kind: "string" }, item);
      const entries = value instanceof Map ? [...value] : Object.entries(value);
      return Object.fromEntries(entries.map((entry) => entry.map(text)));
    }
    if (Array.isArray(kind)) return encode(kind, value);
  } else if (kind === "bool" && typeof value === "boolean") {
    return value;
  } else if (kind === "uint64" && typeof value === "bigint") {
    return String(value);
  }
  const expected = kind === "bytes" ? "a Uint8Array" : `a valid ${Array.isArray(kind) ? "object" : kind}`;
  throw new TypeError(`${name} takes ${expected}`);
}

function check(fits: unknown): asserts fits {
  if (!fits) throw new TypeError();
}

function decodeValue({ kind }: Field, value: Json): unknown {
  switch (kind) {
    case "bytes": {
      check(typeof value === "string");
      // Node's pool would let one caller reach the answers of others through `.buffer`.
      const pooled = Buffer.from(value, "base64");
      const own = Buffer.alloc(pooled.length);
      own.set(pooled);
      pooled.fill(0);
      return own;
    }
    case "bool":
    case "string":
      check(typeof value === (kind === "bool" ? "boolean" : "string"));
      return value;
    case "uint64":
      return BigInt(value);
    case "Duration":
      return Number.parseFloat(value);
    case "Timestamp":
      return new Date(value);
    default:
      return Array.isArray(kind) ? decode(kind, value) : value;
  }
}

const DEFAULTS: Members = { bool: false, string: "", uint32: 0, uint64: 0, double: 0 };

export function decode(fields: Field[], answer: Json): Members {
  const message: Members = {};
  for (const field of fields) {
    const value = answer[field.wire];
    if (field.repeated) {
      message[field.name] = (value ?? []).map((item: Json) => decodeValue(field, item));
    } else if (!field.optional || (value !== undefined && value !== null)) {
      message[field.name] = decodeValue(field, value ?? DEFAULTS[field.kind as string]);
    }
  }
  return hideSecrets(fields, message);
}

/** From `console.log` and `util.inspect`. */
export function hideSecrets(fields: Field[], message: Members): Members {
  if (!fields.some((field) => field.secret)) return message;
  const shown = () => {
    const hidden = fields.filter((field) => field.secret && field.name in message);
    return { ...message, ...Object.fromEntries(hidden.map((field) => [field.name, "<secret>"])) };
  };
  return Object.defineProperty(message, inspect.custom, { value: shown });
}

export function decodeFailure({ code, reason, message }: Json): Failure {
  check([code, reason, message].every((part) => typeof part === "string"));
  return new Failure(code, reason, message);
}

export function decodeBatch(jobs: Method[], { results }: Json): Outcome[] {
  check(results.length === jobs.length);
  return jobs.map((job, i) =>
    results[i].error ? decodeFailure(results[i].error) : decode(job.response, results[i][job.wire]),
  );
}

export function decodeBulk(job: Method, rows: number, answer: Json): Outcome[] {
  const failures = new Map<number, Failure>();
  for (const { row, error } of answer.errors) {
    check(Number.isInteger(row) && row >= 0 && row < rows);
    failures.set(row, decodeFailure(error));
  }
  // The columns of a field's name, or the list that has the name or its plural.
  const sources = job.response.map((field) => {
    const columns = answer.columns.filter((column: Json) => column.field === field.wire);
    const lists: Json[][] = [
      ...columns.map((column: Json) => (field.kind === "bytes" ? column.values : column.texts)),
      ...[answer[field.wire], answer[`${field.wire}s`]].filter((list) => list?.length),
    ];
    check(lists.every((list) => Array.isArray(list) && list.length === rows));
    return { field, lists };
  });
  return Array.from({ length: rows }, (_, row) => {
    const failure = failures.get(row);
    if (failure) return failure;
    const message: Members = {};
    for (const { field, lists } of sources) {
      const value = lists[0]?.[row];
      if (field.repeated) {
        message[field.name] = lists.map((list) => decodeValue(field, list[row]));
      } else if (value || !field.optional) {
        // An empty entry stands for an absent one. A count of none left comes as "0".
        message[field.name] = decodeValue(field, value);
      }
    }
    return hideSecrets(job.response, message);
  });
}
