import { type JobId, type JobRequest, JobState, NONE } from "../core/jobs.ts";
import type { NodeSpec } from "../core/nodes.ts";
import type { State } from "./state.ts";

export function applySubmitted(state: State, request: JobRequest): void {
  const job = state.jobs.add(state.now);
  state.jobs.request(job, request, state.labels, false);
  state.stateCounts[JobState.blocked]++;
  if (request.gates.length > 0 || request.after.length > 0) {
    state.gates.link(job, state.standingOf(job), request.gates, request.after);
  }
  state.audience.submitted(job, request);
  state.admit(job);
}

/** Changes a job behind the schedule's back, which hears of it as a leaving and an entering. */
export function whileOutOfQueue(state: State, job: JobId, change: () => void): void {
  if (state.jobs.state[job] === JobState.waiting) state.setState(job, JobState.blocked);
  change();
  state.readmit(job);
}

export function applyRevised(state: State, job: JobId, request: JobRequest): void {
  whileOutOfQueue(state, job, () => {
    state.jobs.request(job, request, state.labels, true);
    state.gates.link(job, state.standingOf(job), request.gates, request.after);
  });
}

export function applyReopened(state: State, jobs: readonly JobId[]): void {
  // Whoever runs the dependants of a doubted job has accepted its result.
  const passed = new Set(
    state.flagged.size === 0 ? [] : jobs.flatMap((job) => state.gates.after(job)),
  );
  for (const job of state.flagged) {
    if (state.gatesOf(job).some((gate) => passed.has(gate))) state.setFlagged(job, false);
  }
  for (const job of jobs) {
    state.setFlagged(job, false);
    state.holds.delete(job);
    state.notBefore.delete(job);
    state.unconfirmed.delete(job);
    state.jobs.tries[job] = 0;
    state.audience.reopened(job);
    state.recall(job, "superseded");
    if (state.jobs.liveCount[job] > 0) state.setState(job, JobState.active);
    else state.admit(job);
  }
}

export function applyCancelled(state: State, jobs: readonly JobId[]): void {
  for (const job of jobs) {
    const was = state.jobs.state[job];
    if (was === JobState.completed || was === JobState.failed) continue;
    state.recall(job, "cancelled");
    state.setState(job, JobState.cancelled);
  }
}

export function applyInterrupted(state: State): void {
  state.isPaused = true;
  for (const attempt of state.liveAttempts) {
    if (!state.recalls.has(attempt)) state.recalls.set(attempt, "interrupted");
  }
}

export function applyTicked(state: State, now: number): void {
  if (now > state.now) state.now = now;
  while (state.deferrals.firstKey <= state.now) {
    const job = state.deferrals.pop();
    if ((state.notBefore.get(job) ?? Infinity) > state.now) continue;
    state.notBefore.delete(job);
    state.readmit(job);
  }
}

export function applyReconfigured(
  state: State,
  nodes: readonly NodeSpec[],
  placesJobs: boolean,
): void {
  const occupants = state.liveAttempts.filter((attempt) => !state.vacant.has(attempt));
  state.cluster.reconfigure(nodes, placesJobs, occupants);
  state.window = Infinity;
  state.audience.nodeChanged(NONE);
  for (let job = 0; job < state.jobs.count; job++) {
    if (state.jobs.state[job] === JobState.waiting) state.admit(job);
  }
}
