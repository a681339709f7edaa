import type { Environment } from "./commands.ts";

/** The names of the variables that the user had when they detached the controller. */
export const CALLER_VARIABLES: string = "FORESTALL_CALLER_VARIABLES";

/** What Slurm tells a job of itself. A job submitted from within it would take them for its own. */
const OF_A_JOB =
  /^(SLURMD?_(?!CONF|JWT$|TIME_FORMAT$)|(CUDA|ROCR|HIP)_VISIBLE_DEVICES$|GPU_DEVICE_ORDINAL$|ZE_AFFINITY_MASK$)/;

/** The variables that sbatch reads as options, and that bear on a job's size, place or files. */
const OPTIONS: Readonly<Record<string, string>> = {
  SBATCH_ACCOUNT: "account",
  SBATCH_PARTITION: "partition",
  SBATCH_QOS: "qos",
  SBATCH_CONSTRAINT: "constraint",
  SBATCH_RESERVATION: "reservation",
  SBATCH_EXPORT: "export",
};
const SCRIPT_OPTIONS: Readonly<Record<string, string>> = {
  SBATCH_ARRAY_INX: "array",
  SBATCH_ERROR: "error",
  SBATCH_GPUS: "gpus",
  SBATCH_GRES: "gres",
  SBATCH_JOB_NAME: "job-name",
  SBATCH_MEM_PER_CPU: "mem-per-cpu",
  SBATCH_MEM_PER_GPU: "mem-per-gpu",
  SBATCH_MEM_PER_NODE: "mem",
  SBATCH_OUTPUT: "output",
  SBATCH_SIGNAL: "signal",
  SBATCH_TIMELIMIT: "time",
};

/** These would make sbatch submit something else than it is told to, or never return. */
const MEDDLING = /^SBATCH_(ARRAY_INX|WAIT|MEM_PER_\w+|SIGNAL)$/;

/** What a job gets: the user's environment, and nothing of a job that Forestall itself runs in. */
export function jobEnvironment(env: Environment): Environment {
  const callers = env[CALLER_VARIABLES] && new Set(env[CALLER_VARIABLES].split(" "));
  const isPassedOn = (name: string): boolean =>
    (!callers || callers.has(name)) &&
    !(env.SLURM_JOB_ID && OF_A_JOB.test(name)) &&
    !MEDDLING.test(name);
  return Object.fromEntries(Object.entries(env).filter(([name]) => isPassedOn(name)));
}

/** The options that sbatch would take from the environment. A jobs file sets its own sizes. */
export function optionsInEnvironment(env: Environment, isScript: boolean): string[] {
  return Object.entries({ ...OPTIONS, ...(isScript && SCRIPT_OPTIONS) })
    .filter(([variable]) => env[variable])
    .map(([variable, option]) => `--${option}=${env[variable]}`);
}
