import { constants, totalmem } from "node:os";
import type { Launch } from "../../core/backend.ts";
import { warningAgeSeconds } from "../job-shell.ts";
import { Cgroup, type CgroupHome } from "./cgroups.ts";
import { type Exit, exitCodeOf, judge, type Kill } from "./ending.ts";
import type { JobStarter, Session } from "./job-starter.ts";
import type { Ending, Start, Steering } from "./messages.ts";
import { type ProcessTrees, signalAll } from "./process-trees.ts";
import { numberAfter, readSystemFile } from "./system-files.ts";
import { Usage } from "./usage.ts";

/** From SIGTERM to SIGKILL. */
const GRACE_MS = 3000;
/** How long a command that succeeded may leave processes, such as `>(gzip)`, to finish. */
const LINGER_MS = 5000;
const KILLED_EXIT_CODE = 137;
/** The kernel picks a large process when the machine runs out, so a small job was not its pick. */
const LARGE_BYTES = Math.min(totalmem(), process.constrainedMemory() || Infinity) / 20;

const machineMemoryKills = (): number => numberAfter("oom_kill ", readSystemFile("/proc/vmstat"));

/** What the attempts of one keeper share. */
export interface Surroundings {
  readonly starter: JobStarter;
  readonly trees: ProcessTrees;
  readonly home: CgroupHome | undefined;
}

/** One running attempt, in its keeper. Ages are on the monotonic clock, which never jumps. */
export class KeptAttempt {
  readonly launch: Launch;
  readonly startedAt: number = Date.now() / 1000;
  readonly session: Session = { leader: undefined };
  readonly #startedAtMs = performance.now();
  readonly #trees: ProcessTrees;
  readonly #pids: ReadonlySet<number>;
  readonly #usage: Usage;
  readonly #cgroup: Cgroup | undefined;
  #exit: Exit | undefined;
  #kill: Kill | undefined;
  #wasWarned = false;
  #leftProcesses = false;
  #terminateAtMs = Infinity;
  #killAtMs = Infinity;
  #suspendedAtMs: number | undefined;
  #suspendedMs = 0;
  #machineKillsBefore = NaN;

  constructor(
    start: Start,
    log: number,
    { starter, trees, home }: Surroundings,
    onExit: () => void,
  ) {
    const { launch } = start;
    this.launch = launch;
    this.#trees = trees;
    this.#usage = new Usage(trees.table);
    const cgroup = home && launch.memoryBytes > 0 ? new Cgroup(home, launch.token) : undefined;
    this.#cgroup = cgroup?.create(launch.memoryBytes) ? cgroup : undefined;
    const exited = (exit: Exit): void => {
      this.#noteExit(exit);
      onExit();
    };
    try {
      this.session = starter.start(start, log, this.#cgroup, exited);
    } catch (error) {
      exited({ error: error as Error });
    }
    const { leader, giveBack } = this.session;
    this.#pids = trees.follow(launch.token, leader, { isLent: giveBack !== undefined });
  }

  get ageMs(): number {
    return performance.now() - this.#startedAtMs;
  }

  /** Whether its processes should be gone at any moment. */
  get isEnding(): boolean {
    return this.#exit !== undefined || this.#kill !== undefined;
  }

  steer(order: Steering): void {
    if (order === "stop") this.end("stopped");
    else if (order === "resume") this.#resume();
    else if (!this.isEnding) this.#suspendedAtMs ??= performance.now();
    if (this.#suspendedAtMs !== undefined) signalAll(this.#pids, "SIGSTOP");
  }

  /** Ends it for this cause, unless it has ended or is being ended for another. */
  end(kill: Kill): void {
    if (!this.#exit) this.#kill ??= kill;
    this.#terminate();
  }

  /** Holds it to its limits. Call this after a scan. */
  supervise(): void {
    const { memoryBytes, limitSeconds, command } = this.launch;
    this.#adoptFromCgroup();
    this.#usage.sample(this.#pids, memoryBytes);
    if (this.#usage.peakBytes > LARGE_BYTES && Number.isNaN(this.#machineKillsBefore)) {
      this.#machineKillsBefore = machineMemoryKills();
    }
    if ((memoryBytes > 0 && this.#usage.peakBytes > memoryBytes) || this.#cgroup?.memoryKills()) {
      this.#kill ??= "out-of-memory";
      this.#killAtMs = 0;
    }
    const nowMs = performance.now();
    const runSeconds =
      ((this.#suspendedAtMs ?? nowMs) - this.#startedAtMs - this.#suspendedMs) / 1000;
    if (limitSeconds > 0 && runSeconds >= limitSeconds) this.end("timeout");
    if (command.warning && !this.#wasWarned && runSeconds >= warningAgeSeconds(this.launch)) {
      this.#warn(command.warning.signal as NodeJS.Signals);
    }
    if (nowMs >= this.#terminateAtMs) this.#terminate();
    if (nowMs >= this.#killAtMs) signalAll(this.#pids, "SIGKILL");
    else if (this.#suspendedAtMs !== undefined) signalAll(this.#pids, "SIGSTOP");
  }

  /** How it ended, once none of its processes is left. Call this after a scan. */
  finish(): Ending | undefined {
    const [exit, launch, usage, cgroup] = [this.#exit, this.launch, this.#usage, this.#cgroup];
    if (!exit) return undefined;
    this.#adoptFromCgroup();
    this.#trees.dropZombies(launch.token);
    if (this.#pids.size > 0) return undefined;

    if (cgroup?.memoryKills()) this.#kill ??= "out-of-memory";
    cgroup?.remove();
    this.#trees.drop(launch.token, this.session.leader);
    this.session.giveBack?.();
    const floorBytes = this.#kill === "out-of-memory" ? launch.memoryBytes : 0;
    return {
      ...judge(launch, exit, {
        kill: this.#kill,
        wasWarned: this.#wasWarned,
        leftProcesses: this.#leftProcesses,
      }),
      at: this.startedAt + this.ageMs / 1000,
      peakMemoryBytes: Math.max(usage.peakBytes, floorBytes) || undefined,
      cpuSeconds: usage.peakBytes > 0 ? usage.cpuSeconds : undefined,
    };
  }

  #noteExit(exit: Exit): void {
    this.#exit = exit;
    const exitCode = exitCodeOf(exit);
    if (exitCode === KILLED_EXIT_CODE && machineMemoryKills() > this.#machineKillsBefore) {
      this.#kill ??= this.#cgroup?.memoryKills() ? "out-of-memory" : "machine-memory";
    }
    this.#terminateAtMs = performance.now() + (exitCode === 0 ? LINGER_MS : 0);
    this.#resume();
  }

  #adoptFromCgroup(): void {
    for (const pid of this.#cgroup?.pids() ?? []) this.#trees.adopt(pid, this.launch.token);
  }

  /** The signal would kill a process without a handler, so those that have one are preferred. */
  #warn(signal: NodeJS.Signals): void {
    if (this.isEnding) return;
    this.#wasWarned = true;
    const number = constants.signals[signal];
    const catchers = [...this.#pids].filter((pid) => this.#trees.table.catches(pid, number));
    signalAll(catchers.length > 0 ? catchers : this.#pids, signal);
  }

  #terminate(): void {
    if (this.#killAtMs !== Infinity) return;
    if (!this.#exit && this.#pids.size === 0) {
      // A warm shell has yet to fork it.
      this.#terminateAtMs = 0;
      return;
    }
    this.#killAtMs = performance.now() + GRACE_MS;
    this.#leftProcesses = this.#exit !== undefined && this.#pids.size > 0;
    signalAll(this.#pids, "SIGTERM");
    this.#resume();
  }

  #resume(): void {
    if (this.#suspendedAtMs === undefined) return;
    this.#suspendedMs += performance.now() - this.#suspendedAtMs;
    this.#suspendedAtMs = undefined;
    signalAll(this.#pids, "SIGCONT");
  }
}
