import type { FormatName } from "../options.ts";
import type { ReaderClass } from "../reader.ts";

/** Each reader is loaded only when a file needs it. */
export const READERS: Readonly<Record<FormatName, () => Promise<ReaderClass>>> = {
  sacct: async () => (await import("../slurm/text.ts")).SacctTextReader,
  "sacct-json": async () => (await import("../slurm/json.ts")).SacctJsonReader,
  swf: async () => (await import("../swf/swf.ts")).SwfReader,
  "google-2011": async () => (await import("../google/google-2011.ts")).Google2011Reader,
  "google-2019": async () => (await import("../google/google-2019.ts")).Google2019Reader,
  nextflow: async () => (await import("./nextflow.ts")).NextflowReader,
  kubernetes: async () => (await import("./pods.ts")).PodsReader,
  table: async () => (await import("./mapped-table.ts")).MappedTableReader,
};
