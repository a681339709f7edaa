import type { Event } from "../core/events.ts";
import { applyChanged, applyEnded, applyStarted } from "./attempt-events.ts";
import { UNPLACED } from "./cluster.ts";
import {
  applyCancelled,
  applyInterrupted,
  applyReconfigured,
  applyReopened,
  applyRevised,
  applySubmitted,
  applyTicked,
} from "./job-events.ts";
import type { State } from "./state.ts";

/** Brings the tables up to date with an event. It decides nothing. */
export function applyEvent(state: State, event: Exclude<Event, { kind: "refitted" }>): void {
  switch (event.kind) {
    case "ticked":
      applyTicked(state, event.now);
      break;
    case "submitted":
      applySubmitted(state, event.request);
      break;
    case "started":
      applyStarted(state, event);
      break;
    case "ended":
      applyEnded(state, event);
      break;
    case "adopted":
      state.release(event.job, UNPLACED, state.jobs.memoryBytes[event.job]);
      break;
    case "revised":
      applyRevised(state, event.job, event.request);
      break;
    case "reopened":
      applyReopened(state, event.jobs);
      break;
    case "cancelled":
      applyCancelled(state, event.jobs);
      break;
    case "paused":
    case "unpaused":
      state.isPaused = event.kind === "paused";
      break;
    case "interrupted":
      applyInterrupted(state);
      break;
    case "nodeLost":
    case "nodeBack":
      if (state.cluster.isUp(event.node) === (event.kind === "nodeBack")) break;
      state.cluster.setUp(event.node, event.kind === "nodeBack");
      state.audience.nodeChanged(event.node);
      break;
    case "windowChanged":
      state.window = event.attempts;
      break;
    case "reconfigured":
      applyReconfigured(state, event.nodes, event.placesJobs);
      break;
    default:
      applyChanged(state, event);
  }
  state.settleDependants();
}
