import { MODEL_NAMES } from "../forecast/forecasters.ts";
import { REMEDIES } from "../remedy/remedies.ts";
import { SCHEDULE_NAMES } from "./policies.ts";

/** The built-in choices for `schedule`, `remedy` and `model`. */
export const NAMES: Readonly<Record<string, readonly string[]>> = {
  schedule: SCHEDULE_NAMES,
  remedy: Object.keys(REMEDIES),
  model: MODEL_NAMES,
};
