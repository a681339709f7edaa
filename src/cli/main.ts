#!/usr/bin/env node
import { CommanderError } from "commander";
import { InputError, SurroundingsError } from "../commands/vocabulary.ts";
import { plain } from "../view/terminal.ts";
import { buildProgram } from "./program.ts";

const BAD_INPUT = 2;

/** An error of the system's, such as a file that is missing, which names its own path and cause. */
function isSystemError(error: unknown): error is NodeJS.ErrnoException {
  return error instanceof Error && "syscall" in error;
}

// A reader such as `head` may leave early, which must not end a run.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

try {
  const [first, second] = process.argv.slice(2);
  const program = await buildProgram([first === "help" || first === "--" ? second : first]);
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : BAD_INPUT;
  } else if (
    error instanceof InputError ||
    error instanceof SurroundingsError ||
    isSystemError(error)
  ) {
    console.error(error.message.split("\n").map(plain).join("\n"));
    process.exitCode = error instanceof SurroundingsError ? 1 : BAD_INPUT;
  } else {
    throw error;
  }
}
