import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { InputError } from "../core/errors.ts";
import type { History } from "../core/history.ts";
import { chooseName } from "../core/suggest.ts";
import { formatSize } from "../core/units.ts";
import { READERS } from "./formats/formats.ts";
import type { Input } from "./input/input.ts";
import { openInput, STANDARD_INPUT, UnknownFileError } from "./input/open.ts";
import { MOST_FILES } from "./limits.ts";
import { FORMAT_NAMES, type FormatName, type ReadOptions } from "./options.ts";
import type { Reader } from "./reader.ts";
import type { Tally } from "./reading.ts";
import { isSwf } from "./swf/lines.ts";

const MOST_PASSED_OVER_SHOWN = 5;

/** Reads any number of files, folders and streams, each by the reader of its format. */
export class Sources {
  readonly #options: ReadOptions;
  readonly #tally: Tally;
  readonly #readers = new Map<FormatName, Reader>();
  readonly #journals: History[] = [];
  readonly #passedOver: string[] = [];
  #entryCount = 0;

  constructor(options: ReadOptions, tally: Tally) {
    if (options.format !== undefined) chooseName("format", options.format, FORMAT_NAMES);
    this.#options = options;
    this.#tally = tally;
  }

  async readPath(path: string): Promise<void> {
    const entry = path === STANDARD_INPUT ? undefined : await stat(path).catch(missing(path));
    if (!entry?.isDirectory()) return this.readInput(await openInput(path));
    if ((await this.#readFolder(path)) > 0) return;
    const reason = this.#passedOver.at(-1) ?? "It is empty.";
    throw new InputError(`${path}: no file in this folder holds a history. ${reason}`);
  }

  async readInput(input: Input, known?: FormatName): Promise<void> {
    try {
      const format = known ?? (await this.#formatOf(input));
      const reader =
        this.#readers.get(format) ?? new (await READERS[format]())(this.#options, this.#tally);
      this.#readers.set(format, reader);
      input.onProgress = (bytes) =>
        this.#options.onProgress?.(`Reading ${input.name}: ${formatSize(bytes)}`);
      await reader.read(input);
      this.#tally.endFile(input.name, format);
    } finally {
      await input.close();
    }
  }

  /** One history for each format and each state folder. */
  finish(): History[] {
    for (const reason of this.#passedOver.slice(0, MOST_PASSED_OVER_SHOWN)) {
      this.#tally.note(`Passed over ${reason}`);
    }
    const more = this.#passedOver.length - MOST_PASSED_OVER_SHOWN;
    if (more > 0) this.#tally.note(`Passed over ${more} more files that hold no history.`);
    return [...[...this.#readers.values()].map((reader) => reader.finish()), ...this.#journals];
  }

  async #formatOf(input: Input): Promise<FormatName> {
    if (input.head.trim() === "")
      throw new UnknownFileError(`${input.name}: there is nothing in it.`);
    const { format, columns, map } = this.#options;
    if (format !== undefined) return chooseName("format", format, FORMAT_NAMES);
    if (!columns && !map && isSwf(input.head)) return "swf";
    return (await import("./formats/recognise.ts")).recognise(input, this.#options);
  }

  /** Gives the number of histories that it found. */
  async #readFolder(folder: string): Promise<number> {
    const { isStateFolder } = await import("../journal/history.ts");
    if (isStateFolder(folder)) return this.#readJournal(folder);
    const entries = (await readdir(folder, { withFileTypes: true }))
      .filter((entry) => !entry.name.startsWith("."))
      .sort((one, other) => one.name.localeCompare(other.name, "en", { numeric: true }));
    this.#entryCount += entries.length;
    if (this.#entryCount > MOST_FILES) {
      throw new InputError(
        `${folder}: over ${MOST_FILES} files. Name the ones that hold the history.`,
      );
    }
    let found = 0;
    for (const entry of entries) {
      const path = join(folder, entry.name);
      // A link to a folder is not followed, since it may lead back here.
      if (entry.isDirectory()) found += await this.#readFolder(path);
      else if ((await stat(path).catch(() => undefined))?.isFile())
        found += await this.#readEntry(path);
    }
    return found;
  }

  async #readJournal(folder: string): Promise<number> {
    const history = await (await import("../journal/history.ts")).journalHistory(folder);
    this.#journals.push(history);
    this.#tally.rows += history.length;
    this.#tally.endFile(folder, "state folder");
    return 1;
  }

  async #readEntry(path: string): Promise<number> {
    try {
      await this.readInput(await openInput(path));
      return 1;
    } catch (error) {
      if (!(error instanceof UnknownFileError)) throw error;
      this.#passedOver.push(error.message);
      return 0;
    }
  }
}

function missing(path: string): (error: NodeJS.ErrnoException) => never {
  return (error) => {
    throw error.code === "ENOENT"
      ? new InputError(`${path}: there is no such file or folder.`)
      : error;
  };
}
