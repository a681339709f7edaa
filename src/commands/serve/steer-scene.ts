import { InputError } from "../../core/errors.ts";
import { jobNumbered } from "./job-detail.ts";
import { type JobQuery, matchingJobs, steerableJobs } from "./job-list.ts";
import type { Scene, Steering } from "./scene.ts";

/** What a page asks for: of one job, or of the matches of a query. */
export interface SteerOrder {
  /** The `scene` of the overview that the page showed. */
  scene: string;
  action: Steering["action"];
  job?: number;
  query?: JobQuery;
}

/** Says how many jobs it touched. */
export function steerScene(scene: Scene, order: SteerOrder): Promise<number> {
  const { action, job, query } = order;
  if (scene.steer === undefined) throw new InputError("These jobs can only be looked at.");
  if (order.scene !== scene.id) {
    throw new InputError("Another batch has started since that page was drawn. Nothing was done.");
  }
  if (action === "pause" || action === "resume") return scene.steer({ action });
  if (job !== undefined) return scene.steer({ action, jobs: [jobNumbered(scene, job)] });
  if (query === undefined) throw new InputError(`Say which jobs to ${action}.`);
  return scene.steer({ action, jobs: steerableJobs(scene, matchingJobs(scene, query), action) });
}
