import { InputError } from "../core/errors.ts";
import type { JobSpec } from "../core/job-spec.ts";
import { type JobRequest, jobRequest } from "../core/jobs.ts";
import { CommandKeys, programName } from "./command-names.ts";
import { checkJobCount, textFault } from "./limits.ts";
import { currentUser, type Origin } from "./origin.ts";

const NO_NAMES: readonly string[] = [];
const NO_VARIABLES: Readonly<Record<string, string>> = {};

/** One command a line. Blank lines and comments are skipped, and `\` continues a line. */
export function readCommandList(text: string, origin: Origin): JobSpec[] {
  const jobs: JobSpec[] = [];
  const keys = new CommandKeys();
  const requests = new Map<string, JobRequest>();
  const user = currentUser();

  for (const [line, run] of commandsOf(text)) {
    const place = `${origin.name}:${line}`;
    const fault = textFault(run);
    if (fault) throw new InputError(`${place}: this command ${fault}`);
    checkJobCount(jobs.length + 1, place);

    const name = programName(run);
    const request = requests.get(name) ?? jobRequest({ user, name });
    requests.set(name, request);
    const command = { run, folder: origin.folder, env: NO_VARIABLES };
    jobs.push({ key: keys.next(run), place, command, request, gates: NO_NAMES, after: NO_NAMES });
  }
  if (jobs.length === 0) {
    throw new InputError(`${origin.name}: there are no commands here. Write one on each line.`);
  }
  return jobs;
}

function* commandsOf(text: string): Generator<[line: number, command: string]> {
  const lines = text.split(/\r\n?|\n/);
  for (let index = 0; index < lines.length; index++) {
    const first = index;
    const command = lines[first].trim();
    if (command === "" || command.startsWith("#")) continue;
    while (isContinued(lines[index]) && index + 1 < lines.length) index++;
    const whole = lines.slice(first, index + 1).join("\n");
    // A space after a backslash belongs to the command.
    yield [first + 1, whole.trimEnd().endsWith("\\") ? whole.trimStart() : whole.trim()];
  }
}

function isContinued(line: string): boolean {
  let backslashes = 0;
  while (line[line.length - 1 - backslashes] === "\\") backslashes++;
  return backslashes % 2 === 1;
}
