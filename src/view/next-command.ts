import { relative, resolve } from "node:path";
import { shellWord } from "./terminal.ts";

/** A path as the user would type it from here. */
export function typedPath(path: string): string {
  if (path.endsWith("/-")) return "-";
  const fromHere = relative(process.cwd(), path);
  return fromHere.startsWith("../..") ? path : fromHere || ".";
}

/** A command for the user to type next, about the batch in this state folder. */
export function nextCommand(state: string, ...words: string[]): string {
  const stateFlag = state === resolve(".forestall") ? [] : ["--state", typedPath(state)];
  return ["forestall", ...words, ...stateFlag].map(shellWord).join(" ");
}
