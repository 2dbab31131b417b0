export type { BulkRequest, BulkResult } from "./bulk.js";
export { Client } from "./client.js";
export { EccdError } from "./errors.js";
export type * from "./messages.js";
export type { CallOptions, Options } from "./options.js";
