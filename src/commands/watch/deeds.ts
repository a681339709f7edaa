import { appendFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { InputError } from "../../core/errors.ts";
import { addUnder } from "../../core/lists.ts";
import type { ActionName } from "./result.ts";

const VERSION = 1;

/** Something that was done to a job or a node. `resume` is a person's lifting of a drain. */
export interface Deed {
  readonly at: number;
  readonly kind: ActionName | "warn" | "resume";
  /** A job's id or a node's name. */
  readonly subject: string;
  /** The start of the job's attempt, which tells it from the others under its id. */
  readonly start?: number;
  readonly why?: string;
}

/**
 * The record of actions, one JSON object a line. Each is written before it is carried out, so
 * that caps hold and nothing is done twice, across restarts and crashes.
 */
export class Deeds {
  readonly #path: string;
  /** Each deed is listed under its kind, and under its kind and subject. */
  readonly #lists = new Map<string, Deed[]>();

  constructor(state: string) {
    this.#path = join(state, "watch.jsonl");
    const lines = existsSync(this.#path) ? readFileSync(this.#path, "utf8").split("\n") : [];
    for (const [index, line] of lines.entries()) {
      if (line.trim() !== "") this.#keep(this.#parse(line, index + 1));
    }
  }

  add(deed: Deed): void {
    mkdirSync(dirname(this.#path), { recursive: true, mode: 0o700 });
    appendFileSync(this.#path, `${JSON.stringify({ version: VERSION, ...deed })}\n`, {
      mode: 0o600,
      flush: true,
    });
    this.#keep(deed);
  }

  /** Counts a deed without writing it, so that a watch that only advises keeps to its caps too. */
  imagine(deed: Deed): void {
    this.#keep(deed);
  }

  /** Oldest first. */
  since(time: number, kind: Deed["kind"], subject?: string): Deed[] {
    const list = this.#lists.get(subject === undefined ? kind : `${kind} ${subject}`) ?? [];
    return list.filter(({ at }) => at > time);
  }

  /** The file keeps them. */
  forgetBefore(time: number): void {
    for (const [key, list] of this.#lists) {
      if (list[0].at >= time) continue;
      const kept = list.filter(({ at }) => at >= time);
      if (kept.length > 0) this.#lists.set(key, kept);
      else this.#lists.delete(key);
    }
  }

  #keep(deed: Deed): void {
    for (const key of [deed.kind, `${deed.kind} ${deed.subject}`]) addUnder(this.#lists, key, deed);
  }

  #parse(line: string, number: number): Deed {
    try {
      const deed = JSON.parse(line);
      if (deed.version === VERSION && Number.isFinite(deed.at)) return deed;
    } catch {
      // The message below says more.
    }
    throw new InputError(
      `${this.#path}:${number}: this is not an action of format ${VERSION}. Remove the line.`,
    );
  }
}
