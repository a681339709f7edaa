import { writeFile } from "node:fs/promises";

export interface OutputFlags {
  json?: boolean;
  html?: string;
}

/** Each view is loaded and drawn only if it is asked for. */
export interface Views {
  text(): string | Promise<string>;
  page?(): string | Promise<string>;
}

/** Prints a command's result on standard output, and writes its page under `--html`. */
export async function emit(result: unknown, flags: OutputFlags, views: Views): Promise<void> {
  const printed = flags.json ? JSON.stringify(result, null, 2) : await views.text();
  process.stdout.write(`${printed}\n`);
  if (flags.html !== undefined && views.page) {
    await writeFile(flags.html, await views.page());
    console.error(`Wrote ${flags.html}`);
  }
}
