export const FORMAT_NAMES = [
  "sacct",
  "sacct-json",
  "swf",
  "google-2011",
  "google-2019",
  "nextflow",
  "kubernetes",
  "table",
] as const;
export type FormatName = (typeof FORMAT_NAMES)[number];

/** What a user may say of their files, where the content alone does not. */
export interface ReadOptions {
  /** One of `FORMAT_NAMES`, to overrule what the content suggests. */
  format?: string;
  /** The zone of times that name none, such as `Europe/Paris`. The default is UTC. */
  zone?: string;
  /** Whether 01/02/2024 has its day or its month first, where no other date shows it. */
  dateOrder?: "dmy" | "mdy";
  /** The names of the columns, in order, of a file with no header. */
  columns?: readonly string[];
  /** From a column of the attempts table to the user's, with a unit if needed: `mem:M`. */
  map?: Readonly<Record<string, string>>;
  /** From the user's word for an ending to an outcome. `*` stands for every other word. */
  outcomes?: Readonly<Record<string, string>>;
  /** Called now and then with a line that says how far reading has got. */
  onProgress?: (line: string) => void;
}
