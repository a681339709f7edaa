import { basename, dirname } from "node:path";
import { explain } from "../../core/reason.ts";
import { currentHolder } from "../../journal/lease.ts";
import { jobsOf } from "../ledger/handles.ts";
import type { Ledger, TimedProposal } from "../ledger/ledger.ts";
import { wordEnding, wordProposal, wordState } from "../ledger/wording.ts";
import { glanceAt } from "../status/glance.ts";
import { logTail } from "../status/log-tail.ts";
import { accountOfJob } from "../status/why.ts";
import { cancel, pause, retry } from "../steer/steer.ts";
import type { Finding, Scene, Standing, Steering } from "./scene.ts";

const TAIL_LINES = 3;

function standingOf(ledger: Ledger, now: number): Standing {
  const { running: _, ...glance } = glanceAt(ledger, now);
  const { source, store, batch } = ledger;
  const holder = currentHolder(store);
  const isRunning = holder?.batch === batch.id;
  const { on } = JSON.parse(batch.backend);
  return {
    ...glance,
    secondsLeft: isRunning ? glance.secondsLeft : undefined,
    title: source.endsWith("/-") ? "Commands from standard input" : basename(source),
    subtitle: `In ${dirname(source)}, ${on === "local" ? "locally" : `on ${on}`}`,
    isRunning,
  };
}

function findingOf(ledger: Ledger, timed: TimedProposal): Finding {
  const jobs = jobsOf(ledger.view, timed.proposal);
  return { at: timed.at, text: wordProposal(ledger, timed), job: jobs[0], jobCount: jobs.length };
}

async function steer(ledger: Ledger, { action, jobs }: Steering): Promise<number> {
  // To `cancel` and `retry`, an empty list is the whole batch.
  if (jobs?.length === 0) return 0;
  const choice = { state: ledger.store.folder, batch: ledger.source };
  const numbers = jobs?.map((job) => job + 1);
  if (action === "cancel") return (await cancel(numbers, choice)).jobCount;
  if (action === "retry") return (await retry(numbers, choice)).jobCount;
  return (await pause({ ...choice, resume: action === "resume" })).jobCount;
}

export function batchScene(ledger: Ledger): Scene {
  return {
    id: ledger.batch.token,
    view: ledger.view,
    forecast: ledger.engine.forecaster,
    standing: (now) => standingOf(ledger, now),
    isListed: (job) => job in ledger.specs && !ledger.withdrawn.has(job),
    nameOf: (job) => ledger.nameOf(job),
    findings: (most) =>
      ledger.proposals
        .slice(-most)
        .reverse()
        .map((timed) => findingOf(ledger, timed)),
    story: (job) => accountOfJob(ledger, job),
    stateReason: (job) => wordState(ledger, job),
    nodeReason(node): string | undefined {
      const last = ledger.proposals.findLast(
        ({ proposal }) => proposal.kind === "avoid" && proposal.node === node,
      );
      return last && explain(last.proposal.reason);
    },
    ending: (attempt) => ({
      words: wordEnding(ledger, attempt),
      outputTail: logTail(ledger.logPath(attempt), TAIL_LINES),
    }),
    steer: (steering) => steer(ledger, steering),
  };
}
