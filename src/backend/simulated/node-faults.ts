import { Heap } from "../../core/heap.ts";
import type { NodeId } from "../../core/jobs.ts";
import type { Random } from "../../core/random.ts";
import { DAY, HOUR } from "../../core/units.ts";
import type { FaultTrace, Outage, Scenario } from "./scenario.ts";

const REPAIR_SECONDS = 2 * HOUR;
const BAD_SPELL_SECONDS = 7 * DAY;

/** A crashed node is known to be down. A bad one looks well, and fails whatever runs on it. */
export type Fault = "crash" | "bad";

/** The times at which one node's fault begins and ends, in turn and for ever. */
type Spells = Iterator<number, never>;

function* randomSpells(
  random: Random,
  from: number,
  wellSeconds: number,
  illSeconds: number,
): Spells {
  for (let time = from; ; ) {
    time += random.exponential(wellSeconds);
    yield time;
    time += random.exponential(illSeconds);
    yield time;
  }
}

/** The stated share of nodes is bad from the first moment on. */
function* badSpells(random: Random, from: number, share: number, spellSeconds: number): Spells {
  let time = from;
  if (random.chance(share)) {
    yield time;
    time += random.exponential(spellSeconds);
    yield time;
  }
  const later = randomSpells(random, time, (spellSeconds * (1 - share)) / share, spellSeconds);
  for (;;) yield later.next().value;
}

/** A trace that is shorter than the replay starts over. Outages that overlap run together. */
function* tracedSpells(outages: readonly Outage[], from: number, spanSeconds: number): Spells {
  for (let lap = from, time = from; ; lap += spanSeconds) {
    for (const { fromSeconds, untilSeconds } of outages) {
      if (lap + untilSeconds <= time) continue;
      yield Math.max(time, lap + fromSeconds);
      time = lap + untilSeconds;
      yield time;
    }
  }
}

/** When each node crashes, is repaired, goes bad and recovers. No policy can change any of it. */
export class NodeFaults {
  readonly #changes = new Heap();
  readonly #sources: { node: NodeId; fault: Fault; spells: Spells; isOn: boolean }[] = [];
  /** By node, how many sources hold it in each fault now. */
  readonly #depths: Record<Fault, Uint8Array>;

  constructor(nodeCount: number, scenario: Scenario, from: number, random: Random) {
    const { crashEverySeconds, badNodeShare, faultTrace } = scenario;
    const { repairSeconds = REPAIR_SECONDS, badSpellSeconds = BAD_SPELL_SECONDS } = scenario;
    this.#depths = { crash: new Uint8Array(nodeCount), bad: new Uint8Array(nodeCount) };
    for (let node = 0; node < nodeCount; node++) {
      if (crashEverySeconds) {
        this.#add(
          node,
          "crash",
          randomSpells(random.fork(), from, crashEverySeconds, repairSeconds),
        );
      }
      if (badNodeShare) {
        this.#add(node, "bad", badSpells(random.fork(), from, badNodeShare, badSpellSeconds));
      }
    }
    if (faultTrace) this.#follow(faultTrace, nodeCount, from, random);
  }

  get nextTime(): number {
    return this.#changes.firstKey;
  }

  has(node: NodeId, fault: Fault): boolean {
    return this.#depths[fault][node] > 0;
  }

  /** Makes the next change, and tells `changed` if the node is now otherwise than it was. */
  advance(changed: (node: NodeId, fault: Fault, isOn: boolean) => void): void {
    const index = this.#changes.pop();
    const source = this.#sources[index];
    const { node, fault } = source;
    const hadFault = this.has(node, fault);
    source.isOn = !source.isOn;
    this.#depths[fault][node] += source.isOn ? 1 : -1;
    this.#changes.push(source.spells.next().value, index);
    if (this.has(node, fault) !== hadFault) changed(node, fault, source.isOn);
  }

  #add(node: NodeId, fault: Fault, spells: Spells): void {
    this.#changes.push(spells.next().value, this.#sources.length);
    this.#sources.push({ node, fault, spells, isOn: false });
  }

  /** Each simulated node lives the life of one traced node, chosen by the seed. */
  #follow(trace: FaultTrace, nodeCount: number, from: number, random: Random): void {
    const lives = Array.from({ length: trace.nodeCount }, (): Outage[] => []);
    for (const outage of trace.outages) {
      if (outage.untilSeconds > outage.fromSeconds) lives[outage.node].push(outage);
    }
    random.shuffle(lives);
    for (let node = 0; node < nodeCount; node++) {
      const outages = lives[node % lives.length];
      if (outages.length > 0)
        this.#add(node, "crash", tracedSpells(outages, from, trace.spanSeconds));
    }
  }
}
