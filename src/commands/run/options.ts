import type { KubernetesOptions } from "../../backend/kubernetes/options.ts";
import type { SlurmOptions } from "../../backend/slurm/settings.ts";
import type { Backend, BackendSettings } from "../../core/backend.ts";
import type { History } from "../../core/history.ts";
import type { Batch } from "../../core/job-spec.ts";
import type { BudgetLimit } from "../../engine/budget.ts";
import type { CapacityOptions } from "../capacity.ts";
import type { HistoryOptions } from "../load-history.ts";
import type { Serve } from "../serve/index.ts";
import type { RunHooks } from "./controller.ts";

export interface RunOptions extends CapacityOptions, RunHooks {
  /** A jobs file, a list of commands, a Slurm script, `-` for standard input, or jobs made in code. */
  jobs: string | Batch;
  /** By default `local`, or `slurm` for a Slurm script. A function opens a backend of your own. */
  on?: "local" | "slurm" | "kubernetes" | ((settings: BackendSettings) => Promise<Backend>);
  slurm?: SlurmOptions;
  kubernetes?: KubernetesOptions;
  /** The arguments of a Slurm script. */
  scriptArguments?: readonly string[];
  /** The state folder: `.forestall` by default. */
  state?: string;
  /** Waits for another controller to leave the state folder, instead of refusing. */
  waitForLock?: boolean;

  schedule?: string;
  /** The file of a trained agent, for the schedule `agent`. */
  agent?: string;
  remedy?: string;
  model?: string;
  parameters?: Readonly<Record<string, string>>;
  budget?: BudgetLimit;
  seed?: number;

  /** More to learn from than the state folder holds. */
  history?: readonly string[] | History;
  historyOptions?: HistoryOptions;
  /** A `.csv` or `.parquet` file for the batch's attempts table. */
  attempts?: string;
  /** Shows the run while it lasts, as `--serve` does. */
  serve?: Serve;
}
