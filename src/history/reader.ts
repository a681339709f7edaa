import type { History } from "../core/history.ts";
import type { Input } from "./input/input.ts";
import type { ReadOptions } from "./options.ts";
import type { Tally } from "./reading.ts";

/** Reads the files of one format in turn, so that a job may begin in one and end in the next. */
export interface Reader {
  read(input: Input): Promise<void>;
  finish(): History;
}

export type ReaderClass = new (options: ReadOptions, tally: Tally) => Reader;
