import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import {
  type Change,
  faultTraceOf,
  publishedChanges,
} from "../../../backend/simulated/fault-trace.ts";
import type { FaultTrace } from "../../../backend/simulated/scenario.ts";
import { InputError } from "../../../core/errors.ts";
import { formatSize, MIB } from "../../../core/units.ts";
import type { Input } from "../../../history/input/input.ts";
import { openInput } from "../../../history/input/open.ts";
import { Tally } from "../../../history/reading.ts";
import { findHeader } from "../../../history/table/header.ts";
import { readTable } from "../../../history/table/table.ts";

const MOST_FAULT_TRACE_BYTES = 256 * MIB;
const COLUMNS = ["node", "down", "up"];

const isKnown = (key: string): boolean => COLUMNS.includes(key);

/** Google publishes its machine events as a folder of one file. */
function fileAt(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats === undefined) throw new InputError(`${path}: there is no such fault trace.`);
  if (!stats.isDirectory()) return path;
  const names = readdirSync(path).filter((name) => !name.startsWith("."));
  if (names.length === 1) return join(path, names[0]);
  throw new InputError(`${path} is a folder. Name the one file in it that is the fault trace.`);
}

async function textOf(input: Input): Promise<string> {
  const blocks: Buffer[] = [];
  let bytes = 0;
  await input.scan((block) => {
    bytes += block.length;
    if (bytes > MOST_FAULT_TRACE_BYTES) {
      throw new InputError(
        `${input.name}: a fault trace may be ${formatSize(MOST_FAULT_TRACE_BYTES)} at most.`,
      );
    }
    blocks.push(Buffer.from(block));
    return block.length;
  });
  return Buffer.concat(blocks).toString();
}

/** A row with no `down` names a faultless node, and one with no `up` a node that stayed down. */
async function tableChanges(input: Input): Promise<Change[]> {
  const changes: Change[] = [];
  const tally = new Tally();
  await readTable(input, {}, tally, {
    isKnown,
    bind: (header, cells) => (row) => {
      const [nodeAt, downAt, upAt] = COLUMNS.map((name) => header.find(name));
      const [node, down, up] = [row.text(nodeAt), cells.time(row, downAt), cells.time(row, upAt)];
      if (node === "") throw cells.badValue(row, nodeAt, "a node's name");
      if (up < down) throw cells.badValue(row, upAt, "after down");
      changes.push({ node, seconds: down, step: 1 }, { node, seconds: up, step: -1 });
    },
  });
  const damage = tally.close(0, 0).leftOut.find(({ isDamage }) => isDamage);
  if (damage) throw new InputError(`${damage.example}.`);
  return changes;
}

export async function readFaultTrace(given: string, nodeCount?: number): Promise<FaultTrace> {
  const input = await openInput(fileAt(given));
  try {
    const header = findHeader(input, isKnown)?.header;
    const changes = COLUMNS.every((name) => header?.has(name))
      ? await tableChanges(input)
      : publishedChanges(input.name, await textOf(input));
    return faultTraceOf(input.name, changes, nodeCount);
  } finally {
    await input.close();
  }
}
