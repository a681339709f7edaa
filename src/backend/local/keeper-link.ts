import { type ChildProcess, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";
import { fileURLToPath } from "node:url";
import type { Notice, Request } from "./messages.ts";
import type { ProcessTable } from "./process-table.ts";
import { type KeeperRecord, Records } from "./records.ts";
import { readSystemFile } from "./system-files.ts";

const ENTRY = new URL("../../../dist/backend/local/keeper-main.js", import.meta.url);
/** Every page that the keeper has touched makes each fork slower. */
const SMALL_HEAP = ["--max-semi-space-size=1", "--v8-pool-size=1"];
const PID_SPACE = "/proc/self/ns/pid";

/** Where process ids mean what they mean to us: this machine, or this container, since its boot. */
export function here(): Pick<KeeperRecord, "host" | "boot"> {
  return {
    host: existsSync(PID_SPACE) ? `${hostname()} ${readlinkSync(PID_SPACE)}` : hostname(),
    boot: readSystemFile("/proc/sys/kernel/random/boot_id").trim(),
  };
}

export interface KeeperListener {
  hear(notice: Notice): void;
  /** The keeper ended though we had not let it go. */
  mourn(cause: string): void;
}

/** A controller's line to its own keeper, which is in a session of its own and so outlives it. */
export class KeeperLink {
  readonly id: string = randomBytes(6).toString("hex");
  readonly #child: ChildProcess;
  readonly #gone: Promise<unknown>;
  #requests: Request[] = [];
  #isClosed = false;

  constructor(folder: string, table: ProcessTable, listener: KeeperListener) {
    const { id } = this;
    this.#child = spawn(process.execPath, [...SMALL_HEAP, fileURLToPath(ENTRY), folder, id], {
      cwd: "/",
      detached: true,
      stdio: ["ignore", "ignore", "ignore", "ipc"],
    });
    this.#child.on("message", (notices: Notice[]) => {
      if (!this.#isClosed) for (const notice of notices) listener.hear(notice);
    });
    this.#gone = new Promise<string>((resolve) => {
      this.#child.on("error", (error) => resolve(error.message));
      this.#child.on("exit", (code, signal) => resolve(signal ?? `exit status ${code}`));
    }).then((cause) => this.#isClosed || listener.mourn(cause));

    const { pid = 0 } = this.#child;
    try {
      table.list();
      const since = table.describe(pid)?.since ?? 0;
      new Records(folder).write(id, "keeper", { ...here(), pid, since });
    } catch (error) {
      void this.close(false);
      throw error;
    }
  }

  /** Requests wait for `flush`, so that those that are not urgent cost no message of their own. */
  add(request: Request): void {
    this.#requests.push(request);
  }

  async flush(): Promise<void> {
    const [requests, child] = [this.#requests, this.#child];
    if (requests.length === 0 || !child.connected) return;
    this.#requests = [];
    // A failure to send means that the keeper has ended, which its exit reports.
    await new Promise((resolve) => child.send(requests, resolve));
  }

  /** Lets the keeper go. One that has nothing left to keep ends, and can be waited for. */
  async close(isIdle: boolean): Promise<void> {
    this.#isClosed = true;
    await this.flush();
    if (this.#child.connected) this.#child.disconnect();
    if (isIdle) await this.#gone;
    else this.#child.unref();
  }
}
