import type { RemedyPolicy } from "../core/policies.ts";
import { BROKEN_SWEEP, BrokenSweeps } from "./broken-sweeps.ts";
import { Families } from "./families.ts";
import { grow } from "./grow.ts";
import { doubtHalfWritten } from "./half-written.ts";
import { continueFromCheckpoint, rerunElsewhere } from "./interruptions.ts";
import { inOrder } from "./joined.ts";
import { retryOwnErrors } from "./own-errors.ts";
import { requeueOwnStops } from "./own-stops.ts";
import { SIBLING_SIZE, SiblingSizes } from "./sibling-sizes.ts";
import { LIMITS } from "./sizes.ts";

/** The remedy that fits the cause. Each part is one rule, and the first with a verdict gives it. */
export const adaptive: RemedyPolicy = (context) => {
  const { view } = context;
  const families = new Families(view);
  return inOrder([
    families,
    requeueOwnStops(view, [BROKEN_SWEEP, SIBLING_SIZE]),
    retryOwnErrors(context),
    continueFromCheckpoint(context),
    grow(context),
    rerunElsewhere(context),
    new BrokenSweeps(view, families),
    ...LIMITS.map((limit) => new SiblingSizes(limit, context, families)),
    doubtHalfWritten(context),
  ]);
};
