import type { Launch } from "../../core/backend.ts";
import { jobVariables, outputsAsideScript, shellQuote, shellWords } from "../job-shell.ts";
import { textOf } from "./options.ts";
import { outputFile } from "./output-pattern.ts";
import {
  ARGUMENT_VARIABLE,
  INDEX_VARIABLE,
  type JobSettings,
  type Script,
  settingsOf,
  shapeVariables,
} from "./settings.ts";

/** These describe the chunk that Forestall made, which is none of the command's business. */
const CHUNK_VARIABLES = "SLURM_ARRAY_{JOB_ID,TASK_{ID,COUNT,MIN,MAX,STEP}}";

const MEMORY_VARIABLES = {
  mem: "SLURM_MEM_PER_NODE",
  "mem-per-cpu": "SLURM_MEM_PER_CPU",
  "mem-per-gpu": "SLURM_MEM_PER_GPU",
};

/** The shell lines that differ between a jobs file's command and a script. */
interface Body {
  readonly variables: Readonly<Record<string, string>>;
  readonly warning: string;
  readonly prepare: string;
  readonly run: string;
}

function commandBody(launch: Launch): Body {
  const { shell = "bash", run, warning } = launch.command;
  const words = [...shellWords(shell), run].map(shellQuote);
  return {
    variables: {},
    warning: warning?.signal ?? "",
    prepare: "",
    run: `${outputsAsideScript(launch)}exec ${words.join(" ")}`,
  };
}

/** The script as it was when the batch was read, with its directives back in their place. */
function snapshotText(run: string, { header }: Script): string {
  return run.replace("\n", () => `\n${header}`);
}

function scriptBody(launch: Launch, { options }: JobSettings, script: Script, path: string): Body {
  const { run, env } = launch.command;
  const index = script.array ? env[INDEX_VARIABLE] : undefined;
  const output = textOf(options, "output") ?? (script.array ? "slurm-%A_%a.out" : "slurm-%j.out");
  const patterns = [...new Set([output, textOf(options, "error") ?? output])];
  const files = patterns.map((pattern) => outputFile(pattern, launch.name, index));
  const startsAfresh = options["open-mode"] !== "append";

  // The kernel gives an interpreter all that follows its name as one argument. Calling it here
  // lets the snapshot lie on a disk from which nothing may be executed.
  const interpreter = /^#![ \t]*(\S*)[ \t]*(.*?)[ \t]*\n/.exec(run)?.slice(1).filter(Boolean) ?? [];
  const args = Object.keys(env).filter((name) => name.startsWith(ARGUMENT_VARIABLE));
  const words = [...interpreter, path, ...args.map((_, at) => env[ARGUMENT_VARIABLE + (at + 1)])];
  const errors = files.length > 1 ? `2>>${files[1].word}` : "2>&1";
  // A script may name a folder after its array. One that requeues itself needs the true id.
  const arrayId = script.array && !options.requeue ? "SLURM_ARRAY_JOB_ID=$_array_id " : "";
  const restarts: Record<string, string> =
    launch.number > 1 ? { SLURM_RESTART_COUNT: String(launch.number - 1) } : {};
  return {
    variables: { ...shapeVariables(script), ...restarts },
    warning: /^R?BR?:(\w+)/i.exec(textOf(options, "signal") ?? "")?.[1] ?? "",
    prepare: files
      .map(({ word, isOwn }) => `_prepare_output ${word} ${isOwn && startsAfresh ? "own" : ""}\n`)
      .join(""),
    run: `${arrayId}exec ${words.map(shellQuote).join(" ")} >>${files[0].word} ${errors}`,
  };
}

/** What wrapper.sh reads to run one attempt. `saveScript` stores a text and says where. */
export function taskFile(launch: Launch, saveScript: (text: string) => string): string {
  const settings = settingsOf(launch.command);
  const { script, memoryUnit } = settings;
  const body = script
    ? scriptBody(launch, settings, script, saveScript(snapshotText(launch.command.run, script)))
    : commandBody(launch);
  const variables = { ...jobVariables(launch), ...body.variables };
  const { FORESTALL_MEMORY_BYTES, FORESTALL_MEMORY_MB, ...fixed } = variables;
  const exports = (values: Record<string, string>): string =>
    `export ${Object.entries(values)
      .map(([name, value]) => shellQuote(`${name}=${value}`))
      .join(" ")}`;
  return [
    `_token=${launch.token}`,
    `_warning=${body.warning.toUpperCase().replace(/^SIG/, "")}`,
    `_is_script=${script ? 1 : ""}`,
    `_memory_variable=${memoryUnit && launch.memoryBytes > 0 ? MEMORY_VARIABLES[memoryUnit.option] : ""}`,
    `_memory_units=${memoryUnit?.count ?? 1}`,
    exports({ FORESTALL_MEMORY_BYTES, FORESTALL_MEMORY_MB }),
    `_prepare() {\n${body.prepare}:\n}`,
    // The job's own variables are set only here, so that a PATH of its own cannot harm the wrapper.
    `_run() {\n${script?.array ? "" : `unset ${CHUNK_VARIABLES}\n`}${exports(fixed)}\n${body.run}\n}\n`,
  ].join("\n");
}
