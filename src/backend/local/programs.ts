import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";

const FOLDERS = (process.env.PATH ?? "/bin:/usr/bin").split(delimiter).filter(isAbsolute);
const found = new Map<string, string | undefined>();

/** Whether we may run this file, or enter this folder. */
export function mayExecute(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** Looks on the caller's PATH, since a job may set a PATH of its own. */
export function findProgram(name: string): string | undefined {
  if (!found.has(name)) {
    const paths = FOLDERS.map((folder) => join(folder, name));
    found.set(
      name,
      paths.find((path) => mayExecute(path) && statSync(path).isFile()),
    );
  }
  return found.get(name);
}
