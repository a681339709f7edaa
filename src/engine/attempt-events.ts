import { AttemptState, Sign } from "../core/attempts.ts";
import type { AttemptChanged, Ended, Started } from "../core/events.ts";
import { type AttemptId, type JobId, JobState, NONE, Trait } from "../core/jobs.ts";
import { OUTCOME_CODES } from "../core/outcome.ts";
import type { State } from "./state.ts";

export function applyStarted(state: State, { attempt, at, nodes }: Started): void {
  const { attempts, cluster } = state;
  if (attempts.state[attempt] !== AttemptState.released) return;
  if (nodes !== undefined && cluster.placesJobs) {
    const handles = nodes.map((name) => {
      const node = cluster.nodeNamed(name);
      return node === NONE ? cluster.discover(name) : node;
    });
    cluster.assign(
      attempt,
      handles.map((node) => ({ node, share: 1 / handles.length })),
    );
  }
  attempts.start[attempt] = at;
  markRunning(state, attempt);
}

function markRunning(state: State, attempt: AttemptId): void {
  state.attempts.state[attempt] = AttemptState.running;
  state.attempts.hasRun[attempt] = 1;
  state.audience.started(attempt);
}

export function applyChanged(state: State, event: AttemptChanged): void {
  const { attempts } = state;
  const { attempt } = event;
  const was = attempts.state[attempt];
  if (event.kind === "suspended" && was === AttemptState.running) {
    attempts.state[attempt] = AttemptState.suspended;
    state.vacate(attempt);
  } else if (event.kind === "resumed" && was === AttemptState.suspended) {
    attempts.state[attempt] = AttemptState.running;
    state.occupy(attempt);
  } else if (event.kind === "amended" && was !== AttemptState.ended) {
    attempts.memoryBytes[attempt] = event.memoryBytes;
    attempts.limitSeconds[attempt] = event.limitSeconds;
    if (state.cluster.placesJobs) attempts.packedMemoryBytes[attempt] = event.memoryBytes;
  }
}

export function applyEnded(state: State, event: Ended): void {
  const { attempts } = state;
  const { attempt } = event;
  if (attempts.state[attempt] === AttemptState.ended) {
    if (attempts.signs[attempt] & ~(event.signs ?? 0) & Sign.unconfirmed) confirm(state, event);
    return;
  }
  if (attempts.state[attempt] === AttemptState.released && mustHaveRun(event))
    markRunning(state, attempt);

  attempts.state[attempt] = AttemptState.ended;
  record(state, event);
  state.dropFromLive(attempt);
  state.vacate(attempt);
  state.budget?.ended(
    attempt,
    attempts.cpus[attempt] * (attempts.end[attempt] - attempts.start[attempt]),
  );
  state.audience.ended(attempt);

  const job = attempts.job[attempt];
  const mayStillRun = attempts.signs[attempt] & Sign.unconfirmed;
  if (mayStillRun && !(state.jobs.traits[job] & Trait.idempotent))
    state.unconfirmed.set(job, attempt);
  conclude(state, job, attempt);
}

/** The report of a start may never come, but most endings prove that there was one. */
function mustHaveRun({ outcome, signs = 0 }: Ended): boolean {
  return outcome !== "stopped" && outcome !== "cancelled" && !(signs & Sign.cannotStart);
}

function record(state: State, event: Ended): void {
  const { attempts } = state;
  const { attempt } = event;
  const isByPerson = event.outcome === "stopped" && state.recalls.get(attempt) === "cancelled";
  attempts.outcome[attempt] = isByPerson ? OUTCOME_CODES.cancelled : outcomeCode(event.outcome);
  attempts.end[attempt] = Math.max(event.at, attempts.start[attempt]);
  if (!attempts.hasRun[attempt]) attempts.start[attempt] = attempts.end[attempt];
  if (event.signs) attempts.signs[attempt] = event.signs;
  if (event.exitCode) attempts.exitCode[attempt] = event.exitCode;
  if (event.peakMemoryBytes) attempts.peakMemoryBytes[attempt] = event.peakMemoryBytes;
  if (event.cpuSeconds) attempts.cpuSeconds[attempt] = event.cpuSeconds;
  if (event.errorDigest) attempts.errorDigest[attempt] = event.errorDigest;
}

/** Spares the commonest outcome a look-up by name. */
function outcomeCode(outcome: Ended["outcome"]): number {
  return outcome === "completed" ? OUTCOME_CODES.completed : OUTCOME_CODES[outcome];
}

/** The cluster can at last say how an attempt ended. An idempotent job has moved on by now. */
function confirm(state: State, event: Ended): void {
  const { attempt } = event;
  const job = state.attempts.job[attempt];
  state.attempts.signs[attempt] = 0;
  record(state, event);
  if (state.unconfirmed.get(job) !== attempt) return;
  state.unconfirmed.delete(job);
  conclude(state, job, attempt);
}

/** Moves the job on from the end of one of its attempts. */
function conclude(state: State, job: JobId, attempt: AttemptId): void {
  const { jobs, attempts } = state;
  const outcome = attempts.outcome[attempt];
  const recall = state.recalls.size === 0 ? undefined : state.recalls.get(attempt);
  const isAwaited = state.unconfirmed.size > 0 && state.unconfirmed.has(job);
  if (recall !== undefined && !isAwaited) state.recalls.delete(attempt);

  if (outcome === OUTCOME_CODES.completed && recall !== "superseded") {
    state.setState(job, JobState.completed);
    if (state.forgetsPlacements) state.cluster.forget(attempt);
    if (state.cluster.shunned.size > 0) state.cluster.shunned.delete(job);
    if (jobs.liveCount[job] > 0) state.recall(job, "outrun");
    return;
  }
  const isSettled =
    jobs.state[job] === JobState.completed || jobs.state[job] === JobState.cancelled;
  if (isSettled || jobs.liveCount[job] > 0) return;

  const mayRepeat = !(jobs.traits[job] & Trait.neverRerun) || !attempts.hasRun[attempt];
  if (isAwaited || recall === "superseded") {
    state.admit(job);
  } else if (recall === "interrupted" && outcome === OUTCOME_CODES.stopped && mayRepeat) {
    jobs.tries[job]--;
    state.admit(job);
  } else if (outcome === OUTCOME_CODES.cancelled) {
    state.setState(job, JobState.cancelled);
  } else {
    state.awaitVerdict(job, attempt);
  }
}
