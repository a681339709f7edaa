import type { ReaderClass } from "../reader.ts";

/** Each reader is loaded only when a file needs it. */
export const READERS: Readonly<Record<string, () => Promise<ReaderClass>>> = {
  swf: async () => (await import("./swf.ts")).SwfReader,
  table: async () => (await import("./mapped-table.ts")).MappedTableReader,
};
