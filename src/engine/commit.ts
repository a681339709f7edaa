import type { Proposal, Resize, Start } from "../core/decisions.ts";
import { type JobId, JobState } from "../core/jobs.ts";
import { worstCpuSeconds } from "./check.ts";
import { whileOutOfQueue } from "./job-events.ts";
import type { State } from "./state.ts";

export function commitStart(state: State, { job, placement, packedMemoryBytes }: Start): void {
  if (state.jobs.liveCount[job] > 0) state.budget?.grant(job, worstCpuSeconds(state, job, {}));
  state.release(job, placement, packedMemoryBytes);
}

function resize({ jobs }: State, job: JobId, { cpus, memoryBytes, limitSeconds }: Resize): void {
  if (cpus !== undefined) jobs.cpus[job] = cpus;
  if (memoryBytes !== undefined) jobs.memoryBytes[job] = memoryBytes;
  if (limitSeconds !== undefined) jobs.limitSeconds[job] = limitSeconds;
}

function defer(state: State, job: JobId, until: number): void {
  if (until <= state.now) return;
  state.notBefore.set(job, until);
  state.deferrals.push(until, job);
}

/** Changes the tables as a checked proposal says. */
export function commitProposal(state: State, proposal: Proposal): void {
  switch (proposal.kind) {
    case "retry": {
      const { job, avoidNode } = proposal;
      resize(state, job, proposal);
      defer(state, job, proposal.notBefore ?? state.now);
      if (avoidNode === undefined) state.cluster.shunned.delete(job);
      else state.cluster.shunned.set(job, avoidNode);
      if (state.attempts.hasRun[state.jobs.lastAttempt[job]]) {
        state.budget?.grant(job, worstCpuSeconds(state, job, {}));
      }
      state.admit(job);
      break;
    }
    case "giveUp":
      state.holds.delete(proposal.job);
      state.setState(proposal.job, JobState.failed);
      break;
    case "stop":
      state.attempts.isStopping[proposal.attempt] = 1;
      break;
    // Backends carry orders out in turn, so what is suspended may be handed on in the same round.
    case "suspend":
      state.vacate(proposal.attempt);
      break;
    case "resume":
      state.occupy(proposal.attempt);
      break;
    case "amend":
      break;
    case "resize":
      for (const job of proposal.jobs)
        whileOutOfQueue(state, job, () => resize(state, job, proposal));
      break;
    case "hold":
    case "unhold":
      for (const job of proposal.jobs) {
        if (proposal.kind === "hold") state.holds.add(job);
        else state.holds.delete(job);
        state.readmit(job);
      }
      break;
    case "defer":
      defer(state, proposal.job, proposal.until);
      state.readmit(proposal.job);
      break;
    case "flag":
      state.setFlagged(proposal.job, true);
      break;
    case "avoid":
    case "trust":
      state.cluster.setAvoided(proposal.node, proposal.kind === "avoid");
      state.audience.nodeChanged(proposal.node);
      break;
  }
  state.settleDependants();
  state.audience.committed(proposal);
}
