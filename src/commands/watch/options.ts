import { join } from "node:path";
import { InputError } from "../../core/errors.ts";
import { chooseName } from "../../core/suggest.ts";
import { MINUTE } from "../../core/units.ts";
import type { HistoryOptions } from "../load-history.ts";
import type { Serve } from "../serve/index.ts";
import { ACTIONS, type ActionName, type WatchFinding, type WatchSummary } from "./result.ts";

export interface WatchOptions {
  /** Looks once and returns. Otherwise it goes on until `signal`. */
  once?: boolean;
  signal?: AbortSignal;
  intervalSeconds?: number;
  /** How much of Slurm's accounting to learn from at the start: a date, or a time such as `7d`. */
  since?: string;
  /** Learned from, and the home of the record of actions. */
  state?: string;
  history?: readonly string[];
  historyOptions?: HistoryOptions;
  model?: string;
  remedy?: string;
  parameters?: Readonly<Record<string, string>>;
  seed?: number;
  /** The chance of failure from which a new job is reported. */
  risk?: number;
  /** The actions to carry out. The others are only shown. */
  act?: readonly string[];
  /** How many of each action an hour allows. */
  caps?: Readonly<Record<string, number>>;
  /** As `user=alice` or `node=gpu*`. */
  exempt?: readonly string[];
  /** The time from a job's warning to its stop. */
  warningSeconds?: number;
  /** While this file exists, nothing is done. The default is `off` in the state folder. */
  offSwitch?: string;
  serve?: Serve;
  /** Called once, when it has learned from the files and is about to take its first look. */
  onReady?: () => void;
  onFinding?: (finding: WatchFinding) => void;
  /** Called after each look at the cluster, whether or not it answered. */
  onRound?: (summary: WatchSummary) => void | Promise<void>;
  onNotice?: (line: string) => void;
}

export const EXEMPTABLE = ["user", "account", "partition", "name", "node"] as const;
export interface Exemption {
  readonly field: (typeof EXEMPTABLE)[number];
  readonly pattern: RegExp;
  readonly text: string;
}

/** What the operator allows. */
export interface Terms {
  readonly acting: readonly ActionName[];
  readonly caps: Readonly<Record<ActionName, number>>;
  readonly exemptions: readonly Exemption[];
  readonly warningSeconds: number;
  readonly offSwitch: string;
}

export const USUAL_STATE: string = ".forestall";
const USUAL_CAPS = { requeue: 20, drain: 1, stop: 5 };
const USUAL_WARNING_SECONDS = 15 * MINUTE;

function exemptionOf(text: string): Exemption {
  const [, field, value] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  if (value === undefined)
    throw new InputError(`--exempt ${text}: write it as user=alice or node=gpu*.`);
  const form = value.replace(/[.+?^${}()|[\]\\]/g, "\\$&").replace(/\*+/g, ".*");
  return {
    field: chooseName("kind of exemption", field, EXEMPTABLE),
    pattern: new RegExp(`^${form}$`, "s"),
    text,
  };
}

export function termsOf(options: WatchOptions): Terms {
  const { act = [], caps = {}, exempt = [], state = USUAL_STATE } = options;
  for (const [action, most] of Object.entries(caps)) {
    chooseName("action", action, ACTIONS);
    if (!(Number.isInteger(most) && most >= 0))
      throw new InputError(`--cap ${action}: give a whole number.`);
  }
  return {
    acting: [...new Set(act.map((name) => chooseName("action", name, ACTIONS)))],
    caps: { ...USUAL_CAPS, ...caps },
    exemptions: exempt.map(exemptionOf),
    warningSeconds: options.warningSeconds ?? USUAL_WARNING_SECONDS,
    offSwitch: options.offSwitch ?? join(state, "off"),
  };
}
