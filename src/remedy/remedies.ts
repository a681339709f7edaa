import type { RemedyPolicy } from "../core/policies.ts";
import { adaptive } from "./adaptive.ts";
import { double, requeue, retry } from "./baselines.ts";
import { grace } from "./grace.ts";
import { none } from "./none.ts";
import { replicate } from "./replicate.ts";
import { standby } from "./standby.ts";
import { stop } from "./stop.ts";
import { tiered } from "./tiered.ts";

/** The default of a live run is first. */
export const REMEDIES: Readonly<Record<string, RemedyPolicy>> = {
  adaptive,
  none,
  requeue,
  retry,
  double,
  tiered,
  replicate,
  standby,
  grace,
  stop,
};
