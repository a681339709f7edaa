import { shellQuote } from "../job-shell.ts";

/** What Slurm writes for the array index of a job that has none. */
const NO_INDEX = "4294967294";

export interface OutputFile {
  /** A shell word, since the job's id and node are not known until it runs. */
  readonly word: string;
  /** Whether no other task of the array writes to it. */
  readonly isOwn: boolean;
}

/**
 * The file that sbatch's `--output` or `--error` names. Slurm's own `%a` would be the index within
 * a chunk, which is not the script's index once the array is larger than the site allows.
 */
export function outputFile(pattern: string, name: string, index: string | undefined): OutputFile {
  if (pattern.includes("\\")) {
    return { word: shellQuote(pattern.replace(/\\(.?)/gs, "$1")), isOwn: index === undefined };
  }
  const numbers: Record<string, string> = {
    A: "$_array_id",
    a: index ?? NO_INDEX,
    b: String(Number(index ?? NO_INDEX) % 10),
    J: "$SLURM_JOB_ID",
    j: "$SLURM_JOB_ID",
    n: "0",
    t: "0",
  };
  const texts: Record<string, string> = {
    "%": "%",
    N: '"$SLURMD_NODENAME"',
    s: "batch",
    u: '"$SLURM_JOB_USER"',
    x: shellQuote(name),
  };
  let isOwn = index === undefined;
  const word = pattern.replace(/%(\d*)(.)|[^%]+|%/gs, (text, width?: string, letter = "") => {
    if (!(letter in numbers)) return texts[letter] ?? shellQuote(text);
    isOwn ||= "aJj".includes(letter);
    return width
      ? `$(printf %0${Math.min(10, Number(width))}d ${numbers[letter]})`
      : numbers[letter];
  });
  return { word, isOwn };
}
