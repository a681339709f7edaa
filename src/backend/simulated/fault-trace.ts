import { InputError } from "../../core/errors.ts";
import { DAY } from "../../core/units.ts";
import type { FaultTrace, Outage } from "./scenario.ts";

/** A node went down (1), came back (-1), or was merely seen (0). */
export interface Change {
  readonly node: string;
  readonly seconds: number;
  readonly step: number;
}

const MICROSECOND = 1e-6;
/** Google marks what happened after its trace with the largest 64-bit time. */
const AFTER_THE_TRACE = 9e18;
const FORMATS =
  "A fault trace is a CSV file with the columns node, down and up, " +
  "InfiniteHBD's JSON, or Google's machine events.";

function numberAt(place: string, what: string, cell: unknown): number {
  const value = typeof cell === "string" && cell.trim() !== "" ? Number(cell) : cell;
  if (typeof value === "number" && Number.isFinite(value)) return value;
  throw new InputError(
    `${place}: ${what} ${JSON.stringify(cell ?? "")} is not a number. ${FORMATS}`,
  );
}

function parseJson(place: string, text: string): Record<string, unknown> {
  try {
    return JSON.parse(text) ?? {};
  } catch (error) {
    throw new InputError(`${place}: this JSON is damaged (${(error as Error).message}).`);
  }
}

function infiniteHbdChanges(path: string, text: string): Change[] {
  return Object.values(parseJson(path, text)).map((entry, index) => {
    const place = `${path}, event ${index + 1}`;
    const { node_id, event_time, event_type } = (entry ?? {}) as Record<string, unknown>;
    if (node_id === undefined || (event_type !== "fault_start" && event_type !== "fault_end")) {
      throw new InputError(
        `${place}: it needs a node_id, and fault_start or fault_end. ${FORMATS}`,
      );
    }
    const seconds = numberAt(place, "event_time", event_time) * DAY;
    return { node: String(node_id), seconds, step: event_type === "fault_start" ? 1 : -1 };
  });
}

/** The codes of 2011: add, remove and update. Those of 2019 are one more. */
const GOOGLE_STEPS = [-1, 1, 0];

function googleChange(place: string, time: unknown, node: unknown, code: number): Change[] {
  const microseconds = numberAt(place, "the time", time);
  if (microseconds >= AFTER_THE_TRACE) return [];
  return [
    { node: String(node), seconds: microseconds * MICROSECOND, step: GOOGLE_STEPS[code] ?? 0 },
  ];
}

/** The events of a published trace: InfiniteHBD's, or Google's of either year. */
export function publishedChanges(path: string, text: string): Change[] {
  if (text.trimStart().startsWith("[")) return infiniteHbdChanges(path, text);
  return text.split(/\r\n?|\n/).flatMap((line, index) => {
    const place = `${path}:${index + 1}`;
    if (line.trim() === "") return [];
    if (line.trimStart().startsWith("{")) {
      const { time, machine_id, type } = parseJson(place, line);
      return googleChange(place, time, machine_id, numberAt(place, "type", type) - 1);
    }
    const cells = line.split(",");
    if (cells.length !== 6) throw new InputError(`${place}: this is no fault trace. ${FORMATS}`);
    return googleChange(place, cells[0], cells[1], numberAt(place, "the event", cells[2]));
  });
}

/** The outages that changes add up to. `nodeCount` adds the nodes that they leave out as faultless. */
export function faultTraceOf(path: string, changes: Change[], nodeCount: number = 0): FaultTrace {
  const numbers = new Map<string, number>();
  for (const { node } of changes) numbers.set(node, numbers.get(node) ?? numbers.size);
  const timed = changes.filter(({ seconds }) => Number.isFinite(seconds));
  timed.sort((one, other) => one.seconds - other.seconds);
  const began = timed[0]?.seconds;
  const spanSeconds = timed[timed.length - 1]?.seconds - began;

  const outages: (Outage & { untilSeconds: number })[] = [];
  // Faults of one node may overlap, and it is down until the last of them ends.
  const open = new Map<string, { depth: number; outage: (typeof outages)[number] }>();
  for (const { node, seconds, step } of timed) {
    const fault = open.get(node);
    if (fault !== undefined) {
      fault.depth += step;
      if (fault.depth > 0) continue;
      fault.outage.untilSeconds = seconds - began;
      open.delete(node);
    } else if (step > 0) {
      const number = numbers.get(node) as number;
      const outage = { node: number, fromSeconds: seconds - began, untilSeconds: spanSeconds };
      outages.push(outage);
      open.set(node, { depth: 1, outage });
    }
  }
  if (!outages.some((outage) => outage.untilSeconds > outage.fromSeconds)) {
    throw new InputError(`${path}: no node is down for any length of time. ${FORMATS}`);
  }
  return { nodeCount: Math.max(nodeCount, numbers.size), spanSeconds, outages };
}
