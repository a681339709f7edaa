import type { Proposal } from "../core/decisions.ts";
import type { AttemptId, JobId, JobRequest, NodeId } from "../core/jobs.ts";
import type { Observer } from "../core/policies.ts";

/**
 * Passes each notice to the forecaster first, so that the policies see forecasts that know of it.
 * The calls are written out because a loop over observers would keep them from being inlined.
 */
export class Audience implements Required<Observer> {
  forecaster: Observer = {};
  remedy: Observer = {};
  schedule: Observer = {};

  submitted(job: JobId, request: JobRequest): void {
    this.forecaster.submitted?.(job, request);
    this.remedy.submitted?.(job, request);
    this.schedule.submitted?.(job, request);
  }

  queued(job: JobId): void {
    this.forecaster.queued?.(job);
    this.remedy.queued?.(job);
    this.schedule.queued?.(job);
  }

  dequeued(job: JobId): void {
    this.forecaster.dequeued?.(job);
    this.remedy.dequeued?.(job);
    this.schedule.dequeued?.(job);
  }

  reopened(job: JobId): void {
    this.forecaster.reopened?.(job);
    this.remedy.reopened?.(job);
    this.schedule.reopened?.(job);
  }

  occupied(attempt: AttemptId): void {
    this.forecaster.occupied?.(attempt);
    this.remedy.occupied?.(attempt);
    this.schedule.occupied?.(attempt);
  }

  vacated(attempt: AttemptId): void {
    this.forecaster.vacated?.(attempt);
    this.remedy.vacated?.(attempt);
    this.schedule.vacated?.(attempt);
  }

  started(attempt: AttemptId): void {
    this.forecaster.started?.(attempt);
    this.remedy.started?.(attempt);
    this.schedule.started?.(attempt);
  }

  ended(attempt: AttemptId): void {
    this.forecaster.ended?.(attempt);
    this.remedy.ended?.(attempt);
    this.schedule.ended?.(attempt);
  }

  nodeChanged(node: NodeId): void {
    this.forecaster.nodeChanged?.(node);
    this.remedy.nodeChanged?.(node);
    this.schedule.nodeChanged?.(node);
  }

  committed(decision: Proposal): void {
    this.forecaster.committed?.(decision);
    this.remedy.committed?.(decision);
    this.schedule.committed?.(decision);
  }
}
