import { InputError } from "../../core/errors.ts";

/** sbatch's options by their full long names. One that takes no value is `true`. */
export type SbatchOptions = Readonly<Record<string, string | true>>;

const names = (list: string): string[] => list.trim().split(/\s+/);

/** These take no value, or one only after `=`. */
const SWITCHES: readonly string[] = names(`
  contiguous exclusive get-user-env help hold ignore-pbs nice no-kill no-requeue oom-kill-step
  overcommit oversubscribe parsable propagate quiet reboot requeue spread-job stepmgr test-only
  usage use-min-nodes verbose version wait`);

const SETTINGS: readonly string[] = names(`
  account acctg-freq array batch bb bbf begin chdir cluster-constraint clusters comment constraint
  container core-spec cores-per-socket cpu-freq cpus-per-gpu cpus-per-task deadline delay-boot
  dependency distribution error exclude export export-file extra-node-info gid gpu-bind gpu-freq
  gpus gpus-per-node gpus-per-socket gpus-per-task gres gres-flags hint input job-name
  kill-on-invalid-dep licenses mail-type mail-user mcs-label mem mem-bind mem-per-cpu mem-per-gpu
  mincpus network nodefile nodelist nodes ntasks ntasks-per-core ntasks-per-gpu ntasks-per-node
  ntasks-per-socket open-mode output partition power prefer priority profile qos reservation signal
  sockets-per-node switches thread-spec threads-per-core time time-min tmp uid wait-all-nodes wckey
  wrap`);

const ALIASES: ReadonlyMap<string, string> = new Map(
  names(`
    A:account a:array B:extra-node-info b:begin C:constraint c:cpus-per-task D:chdir d:dependency
    e:error F:nodefile G:gpus H:hold h:help i:input J:job-name k:no-kill L:licenses M:clusters
    m:distribution N:nodes n:ntasks O:overcommit o:output p:partition Q:quiet q:qos S:core-spec
    s:oversubscribe t:time V:version v:verbose W:wait w:nodelist x:exclude
    cluster:clusters tasks-per-node:ntasks-per-node`).map(
    (pair) => pair.split(":") as [string, string],
  ),
);

/** As in sbatch, a name may be cut short. One that we do not know may be a site's own. */
export function fullName(given: string): string {
  const known = [...SWITCHES, ...SETTINGS];
  if (known.includes(given)) return given;
  const fitting = known.filter((name) => name.startsWith(given));
  return ALIASES.get(given) ?? (fitting.length === 1 ? fitting[0] : given);
}

/** Reads words such as `-c 4 --mem=2G`. The last of a repeated option counts. */
export function parseOptions(words: readonly string[]): SbatchOptions {
  const options: Record<string, string | true> = {};
  const rest = [...words];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    const long = /^--(\w[\w-]*)(?:=(.*))?$/s.exec(word);
    const short = /^-([A-Za-z])(.+)?$/s.exec(word);
    const [, given, attached] = long ?? short ?? [];
    if (given === undefined) {
      throw new InputError(`"${word}" is not an option of sbatch. Write it as --name=value.`);
    }
    const name = fullName(given);
    if (short && attached && SWITCHES.includes(name) && name !== "no-kill") {
      rest.unshift(`-${attached}`);
      options[name] = true;
    } else {
      options[name] = attached ?? takeValue(name, rest);
    }
  }
  return options;
}

function takeValue(name: string, rest: string[]): string | true {
  if (SWITCHES.includes(name)) return true;
  if (!SETTINGS.includes(name) && rest[0]?.startsWith("-")) return true;
  const value = rest.shift();
  if (value === undefined && SETTINGS.includes(name)) {
    throw new InputError(`--${name} needs a value. Write it as --${name}=VALUE.`);
  }
  return value ?? true;
}

/** The words of a `#SBATCH` line. Quotes and backslashes protect, and a bare `#` ends the line. */
export function directiveWords(text: string): string[] {
  const words: string[] = [];
  let word: string | undefined;
  let quote = "";
  for (let at = 0; at < text.length && (quote || text[at] !== "#"); at++) {
    const letter = text[at];
    if (letter === "\\") {
      word = (word ?? "") + (text[++at] ?? "");
    } else if (quote ? letter === quote : letter === '"' || letter === "'") {
      quote = quote ? "" : letter;
      word ??= "";
    } else if (quote || !/\s/.test(letter)) {
      word = (word ?? "") + letter;
    } else if (word !== undefined) {
      words.push(word);
      word = undefined;
    }
  }
  if (quote)
    throw new InputError(`a ${quote} is never closed. Close it, or write it as \\${quote}.`);
  return word === undefined ? words : [...words, word];
}

export function optionWords(options: SbatchOptions): string[] {
  return Object.entries(options).map(([name, value]) =>
    value === true ? `--${name}` : `--${name}=${value}`,
  );
}

export function textOf(options: SbatchOptions, name: string): string | undefined {
  const value = options[name];
  return typeof value === "string" ? value : undefined;
}

export function without(options: SbatchOptions, dropped: readonly string[]): SbatchOptions {
  return Object.fromEntries(Object.entries(options).filter(([name]) => !dropped.includes(name)));
}

/** Makes a complaint say where the options were written. */
export function at<Value>(place: string, read: () => Value): Value {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`${place}: ${error.message}`);
  }
}
