import type { RemedyPolicy } from "../core/policies.ts";
import { BadNodes, LEAVE_NODE } from "./bad-nodes.ts";
import { BROKEN_SWEEP, BrokenSweeps } from "./broken-sweeps.ts";
import { Families } from "./families.ts";
import { grow } from "./grow.ts";
import { doubtHalfWritten } from "./half-written.ts";
import { continueFromCheckpoint, rerunElsewhere } from "./interruptions.ts";
import { inOrder } from "./joined.ts";
import { NodeRecords } from "./node-records.ts";
import { retryOwnErrors } from "./own-errors.ts";
import { requeueOwnStops } from "./own-stops.ts";
import { Probes } from "./probes.ts";
import { protectUrgent } from "./protection.ts";
import { SIBLING_SIZE, SiblingSizes } from "./sibling-sizes.ts";
import { LIMITS } from "./sizes.ts";

/** The remedy that fits the cause. Each part is one rule, and the first with a verdict gives it. */
export const adaptive: RemedyPolicy = (context) => {
  const { view } = context;
  const families = new Families(view);
  const nodeRecords = new NodeRecords(view);
  const badNodes = new BadNodes(context, nodeRecords);
  return inOrder([
    families,
    nodeRecords,
    requeueOwnStops(view, {
      [BROKEN_SWEEP]: "anywhere",
      [SIBLING_SIZE]: "anywhere",
      [LEAVE_NODE]: "elsewhere",
    }),
    badNodes,
    retryOwnErrors(view, (attempt) => badNodes.isExcused(attempt)),
    continueFromCheckpoint(context),
    grow(context),
    rerunElsewhere(context),
    new BrokenSweeps(view, families),
    ...LIMITS.map((limit) => new SiblingSizes(limit, context, families)),
    doubtHalfWritten(context),
    protectUrgent(context),
    new Probes(context),
  ]);
};
