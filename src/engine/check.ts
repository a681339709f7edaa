import { AttemptState } from "../core/attempts.ts";
import type { Proposal, Refusal, Resize } from "../core/decisions.ts";
import { type JobId, JobState, NONE, type NodeId, Trait } from "../core/jobs.ts";
import type { State } from "./state.ts";

/** Backstops that hold whatever a policy asks for. The built-in remedies stop far sooner. */
const MOST_TRIES = 1000;
const MOST_COPIES = 8;

/** The most that another attempt could cost: its limit, or without one, as long as the last ran. */
export function worstCpuSeconds({ jobs, attempts, now }: State, job: JobId, size: Resize): number {
  const last = jobs.lastAttempt[job];
  const lastEnd = attempts.state[last] === AttemptState.ended ? attempts.end[last] : now;
  const seconds = (size.limitSeconds ?? jobs.limitSeconds[job]) || lastEnd - attempts.start[last];
  return (size.cpus ?? jobs.cpus[job]) * seconds;
}

function checkAddition(state: State, job: JobId, size: Resize): Refusal | undefined {
  if (state.jobs.tries[job] >= MOST_TRIES) return "past-cap";
  return state.budget?.allows(worstCpuSeconds(state, job, size)) === false
    ? "past-budget"
    : undefined;
}

export function mayRerun(state: State, job: JobId): boolean {
  return !(state.jobs.traits[job] & Trait.neverRerun) && !checkAddition(state, job, {});
}

export function checkStart(state: State, job: JobId, node: NodeId): Refusal | undefined {
  const { jobs } = state;
  if (node !== NONE && state.cluster.placesJobs) return "backend-cannot";
  if (jobs.state[job] === JobState.waiting) return undefined;
  if (jobs.state[job] !== JobState.active) return "wrong-state";
  if (state.recalls.has(jobs.lastAttempt[job])) return "wrong-state";
  if (!(jobs.traits[job] & Trait.idempotent)) return "not-idempotent";
  if (jobs.traits[job] & Trait.neverRerun) return "never-rerun";
  return jobs.liveCount[job] >= MOST_COPIES ? "past-cap" : checkAddition(state, job, {});
}

function checkSize({ jobs, cluster }: State, job: JobId, size: Resize): Refusal | undefined {
  const {
    cpus = jobs.cpus[job],
    memoryBytes = jobs.memoryBytes[job],
    limitSeconds = jobs.limitSeconds[job],
  } = size;
  if (!Number.isFinite(cpus + memoryBytes + limitSeconds)) return "past-cap";
  if (Math.min(cpus, memoryBytes, limitSeconds) < 0) return "past-cap";
  const mostBytes = Math.max(jobs.maxMemoryBytes[job] || Infinity, jobs.memoryBytes[job]);
  const mostSeconds = Math.min(
    jobs.maxLimitSeconds[job] || Infinity,
    cluster.longestLimitSeconds(job),
  );
  if (memoryBytes > mostBytes) return "past-cap";
  if (limitSeconds > Math.max(mostSeconds, jobs.limitSeconds[job])) return "past-cap";
  return cluster.couldHold(job, cpus, memoryBytes) ? undefined : "over-capacity";
}

function checkRetry(state: State, job: JobId, size: Resize): Refusal | undefined {
  // A job that was given up may be revived, such as when its node proves to have been at fault.
  const isGivenUp = state.jobs.state[job] === JobState.failed;
  const judged = state.undecided.get(job) ?? (isGivenUp ? state.jobs.lastAttempt[job] : NONE);
  if (judged === NONE) return "wrong-state";
  if (!state.attempts.hasRun[judged]) {
    return state.jobs.tries[job] >= MOST_TRIES ? "past-cap" : checkSize(state, job, size);
  }
  if (state.jobs.traits[job] & Trait.neverRerun) return "never-rerun";
  return checkSize(state, job, size) ?? checkAddition(state, job, size);
}

const onlyIf = (isSo: boolean): Refusal | undefined => (isSo ? undefined : "wrong-state");

/** Which invariant a proposal would break, if any. */
export function checkProposal(
  state: State,
  proposal: Proposal,
  mostAvoidedShare: number,
): Refusal | undefined {
  const { jobs, attempts, cluster, abilities } = state;
  const isOpen = (job: JobId): boolean =>
    jobs.state[job] < JobState.completed || jobs.state[job] === JobState.skipped;

  switch (proposal.kind) {
    case "retry":
      return checkRetry(state, proposal.job, proposal);
    case "giveUp":
      return onlyIf(isOpen(proposal.job) && jobs.liveCount[proposal.job] === 0);
    case "stop": {
      const { attempt } = proposal;
      const isLive = attempt < attempts.count && attempts.state[attempt] < AttemptState.ended;
      return onlyIf(isLive && !attempts.isStopping[attempt]);
    }
    case "suspend": {
      if (!abilities.has("suspend")) return "backend-cannot";
      const { attempt } = proposal;
      const isRunning = attempts.state[attempt] === AttemptState.running;
      return onlyIf(isRunning && !state.vacant.has(attempt) && !attempts.isStopping[attempt]);
    }
    case "resume": {
      const { attempt } = proposal;
      if (attempts.state[attempt] !== AttemptState.suspended || !state.vacant.has(attempt))
        return "wrong-state";
      return cluster.hasRoomFor(attempt) ? undefined : "over-capacity";
    }
    case "amend": {
      if (!abilities.has("amend") || !cluster.placesJobs) return "backend-cannot";
      const { attempt } = proposal;
      const isQueued =
        attempt < attempts.count && attempts.state[attempt] === AttemptState.released;
      return onlyIf(isQueued) ?? checkSize(state, attempts.job[attempt], proposal);
    }
    case "resize":
      for (const job of proposal.jobs) {
        const refusal = onlyIf(isOpen(job)) ?? checkSize(state, job, proposal);
        if (refusal !== undefined) return refusal;
      }
      return undefined;
    case "hold":
    case "unhold":
      return onlyIf(proposal.jobs.every(isOpen));
    case "defer":
      return onlyIf(isOpen(proposal.job) && Number.isFinite(proposal.until));
    case "flag":
      return onlyIf(jobs.state[proposal.job] === JobState.completed);
    case "avoid": {
      if (!abilities.has("avoid")) return "backend-cannot";
      const nodeCount = cluster.nodes.length;
      if (cluster.isAvoided(proposal.node) || !(proposal.node in cluster.nodes))
        return "wrong-state";
      // One node may always be avoided, however small the cluster, unless it is the only one.
      const most = Math.min(nodeCount - 1, Math.max(1, Math.floor(nodeCount * mostAvoidedShare)));
      return cluster.avoidedCount < most ? undefined : "too-many-avoided";
    }
    case "trust":
      return onlyIf(cluster.isAvoided(proposal.node));
  }
}
