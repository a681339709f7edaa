import {
  lstatSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import type { Ending, Steering } from "./messages.ts";

/** A process, named so that another with the same id is not mistaken for it. */
export interface ProcessName {
  readonly pid: number;
  readonly since: number;
}

export interface KeeperRecord extends ProcessName {
  readonly host: string;
  readonly boot: string;
}

export interface Claim {
  readonly keeper: string;
  readonly gpus: readonly string[];
  readonly at: number;
}

interface Contents {
  keeper: KeeperRecord;
  exit: Ending;
  leader: ProcessName;
  order: Steering;
}

const hasCode = (error: unknown, code: string): boolean =>
  (error as NodeJS.ErrnoException).code === code;

/**
 * What keepers and controllers leave for each other in a batch's folder. `ID.keeper` is there
 * while a keeper may be at work. A token has a `.claim`, then a `.leader` unless it ends at once,
 * and an `.exit`; an `.order` steers it once the controller that started it is gone.
 */
export class Records {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** A symbolic link is made with its content in one step, and only once, even over NFS. */
  claim(token: string, keeper: string, gpus: readonly string[]): boolean {
    try {
      symlinkSync([keeper, ...gpus].join(","), this.#path(token, "claim"));
      return true;
    } catch (error) {
      if (hasCode(error, "EEXIST")) return false;
      throw error;
    }
  }

  claimOf(token: string): Claim | undefined {
    const link = lstatSync(this.#path(token, "claim"), { throwIfNoEntry: false });
    if (!link) return undefined;
    const [keeper, ...gpus] = readlinkSync(this.#path(token, "claim")).split(",");
    return { keeper, gpus, at: link.mtimeMs / 1000 };
  }

  write<Kind extends keyof Contents>(name: string, kind: Kind, content: Contents[Kind]): void {
    writeFileSync(this.#path(name, kind), JSON.stringify(content), { mode: 0o600 });
  }

  /** A record that is still being written, or that a crash cut short, is not there. */
  read<Kind extends keyof Contents>(name: string, kind: Kind): Contents[Kind] | undefined {
    try {
      return JSON.parse(readFileSync(this.#path(name, kind), "utf8"));
    } catch (error) {
      if (error instanceof SyntaxError || hasCode(error, "ENOENT")) return undefined;
      throw error;
    }
  }

  remove(name: string, kind: keyof Contents | "claim"): void {
    try {
      unlinkSync(this.#path(name, kind));
    } catch (error) {
      if (!hasCode(error, "ENOENT")) throw error;
    }
  }

  /** The tokens, or the keepers, that have a record of this kind. */
  names(kind: "claim" | "keeper"): string[] {
    const files = readdirSync(this.#folder).filter((file) => file.endsWith(`.${kind}`));
    return files.map((file) => file.slice(0, -kind.length - 1));
  }

  #path(name: string, kind: string): string {
    return `${this.#folder}/${name}.${kind}`;
  }
}
