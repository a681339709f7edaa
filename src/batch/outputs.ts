import { dirname, resolve } from "node:path";
import { InputError } from "../core/errors.ts";
import { fillVariables } from "./job-keys.ts";

/** Fills in jobs' outputs, and refuses those that a rerun could not safely move aside. */
export class OutputOwners {
  private readonly owners = new Map<string, string>();
  private readonly folder: string;

  constructor(folder: string) {
    this.folder = folder;
  }

  claim(
    written: readonly string[],
    key: string,
    env: Readonly<Record<string, string>>,
    placeOf: () => string,
  ): string[] {
    const refuse = (output: string, fault: string): never => {
      throw new InputError(`${placeOf()}: the output "${output}" ${fault}`);
    };
    return written.map((output) => {
      if (/[*?]|^~|\$\(/.test(output))
        refuse(output, "is not a plain path. Name a file or folder.");
      const filled = fillVariables(output, env, (name) =>
        refuse(output, `uses $${name}, which is not in this job's each or env. Add it there.`),
      );
      const path = resolve(this.folder, filled);
      if (path === dirname(path) || `${this.folder}/`.startsWith(`${path}/`)) {
        refuse(output, `of ${key} holds the jobs file itself. Name only what the job writes.`);
      }
      const owner = this.owners.get(path) ?? key;
      if (owner !== key) {
        refuse(filled, `belongs to both ${owner} and ${key}. Give each job a path of its own.`);
      }
      this.owners.set(path, key);
      return filled;
    });
  }
}
