import { MODEL_NAMES } from "../forecast/forecasters.ts";
import { REMEDIES } from "../remedy/remedies.ts";
import { SCHEDULES } from "../schedule/schedules.ts";

/** The built-in choices for `schedule`, `remedy` and `model`. */
export const NAMES: Readonly<Record<string, readonly string[]>> = {
  schedule: [...new Set([...Object.keys(SCHEDULES), "agent"])],
  remedy: Object.keys(REMEDIES),
  model: MODEL_NAMES,
};
