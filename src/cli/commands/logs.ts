import { once } from "node:events";
import type { Command } from "commander";
import type { LogSource } from "../../commands/status/index.ts";
import { plain } from "../../view/terminal.ts";
import { addBatchFlags, type BatchFlags, JOB_HELP } from "../batch-flags.ts";
import { countFlag, examples } from "../flags.ts";
import { emit } from "../output.ts";

function announce({ job, attempt, attemptCount, otherMatches }: LogSource): void {
  const among = otherMatches > 0 ? `, one of ${otherMatches + 1} jobs with that name` : "";
  if (among || attemptCount > 1)
    console.error(plain(`${job}${among}: attempt ${attempt} of ${attemptCount}`));
}

/** A file or a pipe gets the bytes as they are. A terminal gets text, with colours at most. */
function writerToOutput(): (bytes: Buffer) => Promise<void> {
  const decoder = new TextDecoder();
  // biome-ignore lint/suspicious/noControlCharactersInRegex: these are the ones that may pass
  const harmless = /(\x1b\[[\d;]*m|[\n\r\t])/;
  const asText = (bytes: Buffer): string =>
    decoder
      .decode(bytes, { stream: true })
      .split(harmless)
      .map((part, index) => (index % 2 ? part : plain(part)))
      .join("");
  return async (bytes) => {
    if (process.stdout.write(process.stdout.isTTY ? asText(bytes) : bytes)) return;
    // A reader that has left, such as `head`, ends the command.
    await once(process.stdout, "drain").catch(() => process.exit());
  };
}

export function define(command: Command): void {
  addBatchFlags(command)
    .description("Print what a job wrote.")
    .argument("<job>", JOB_HELP)
    .option("--attempt <n>", "which attempt (default: the latest)", countFlag(1))
    .option("-f, --follow", "keep printing until the attempt ends")
    .action(async (job: string, flags: BatchFlags) => {
      const { logs } = await import("../../commands/status/index.ts");
      if (!flags.json) {
        await logs(job, { ...flags, onFound: announce, write: writerToOutput() });
        return;
      }
      const parts: Buffer[] = [];
      const source = await logs(job, { ...flags, write: (bytes) => parts.push(bytes) });
      await emit({ ...source, text: Buffer.concat(parts).toString() }, flags, { text: () => "" });
    });
  examples(command, [
    "forestall logs index",
    "forestall logs 'align[sample=a]' --attempt 1",
    "forestall logs 17 --follow",
  ]);
}
