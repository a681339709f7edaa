import {
  closeSync,
  constants,
  existsSync,
  openSync,
  readFileSync,
  statSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import type { IncomingMessage } from "node:http";
import type { V1Pod } from "@kubernetes/client-node";
import type { Api } from "./api.ts";
import { linesOf } from "./lines.ts";

/** A quiet job is asked again after this, in case it is the connection that is dead. */
const SILENCE_MS = 600_000;
const STAMP = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.\d+)?(Z|[+-]\d\d:\d\d) /;
const LONGEST_STAMP = 40;

/** The cluster resends a log from a whole second, so we note where that second's lines begin. */
interface Cursor {
  readonly pod: string;
  readonly since: string | undefined;
  readonly offset: number;
}

/** Copies a pod's output into its attempt's log, and goes on from where any earlier copy broke off. */
export class PodLog {
  readonly #api: Api;
  readonly #path: string;
  readonly #cursorPath: string;
  #response: IncomingMessage | undefined;

  constructor(api: Api, path: string, cursorPath: string) {
    this.#api = api;
    this.#path = path;
    this.#cursorPath = cursorPath;
  }

  /** Copies what there is, and with `follows`, what comes until the container ends. */
  async copy(pod: V1Pod, follows: boolean, onOpen?: () => void): Promise<void> {
    const name = pod.metadata?.name ?? "";
    let cursor = this.#cursorFor(name);
    const query = {
      container: failedInitContainer(pod) ?? pod.spec?.containers[0].name,
      timestamps: "true",
      sinceTime: cursor.since,
      follow: String(follows),
    };
    const path = this.#api.pathOf("pods", name, "log");
    this.#response = await this.#api.open({ path, query }, follows ? SILENCE_MS : undefined);
    onOpen?.();
    const file = openSync(this.#path, constants.O_WRONLY | constants.O_CREAT, 0o600);
    try {
      let { offset } = cursor;
      for await (const lines of linesOf(this.#response)) {
        const [from, before] = [offset, cursor];
        const texts: Buffer[] = [];
        for (const line of lines) {
          const stamp = STAMP.exec(line.toString("latin1", 0, LONGEST_STAMP));
          // A line without a stamp is the node's excuse for having no log.
          if (!stamp) continue;
          const since = stamp[1] + stamp[2];
          if (since > (cursor.since ?? "")) cursor = { pod: name, since, offset };
          texts.push(line.subarray(stamp[0].length));
          offset += line.length - stamp[0].length;
        }
        // The first cursor goes before its text, so that a copy that breaks off here is not doubled.
        if (before.since === undefined && texts.length > 0) this.#save(before);
        writeSync(file, Buffer.concat(texts), 0, offset - from, from);
        if (cursor !== before) this.#save(cursor);
      }
    } finally {
      closeSync(file);
    }
  }

  breakOff(): void {
    this.#response?.destroy();
  }

  #save(cursor: Cursor): void {
    // Of one length, and written in place, so that no kill leaves the file empty.
    const flag = existsSync(this.#cursorPath) ? "r+" : "w";
    writeFileSync(this.#cursorPath, JSON.stringify(cursor).padEnd(200), { flag });
  }

  /** A pod that replaces another, after a suspension, adds to its log. */
  #cursorFor(pod: string): Cursor {
    const text = existsSync(this.#cursorPath) ? readFileSync(this.#cursorPath, "utf8") : "";
    const saved: Cursor | undefined = text ? JSON.parse(text) : undefined;
    if (saved?.pod === pod) return saved;
    const offset = statSync(this.#path, { throwIfNoEntry: false })?.size ?? 0;
    return { pod, since: undefined, offset };
  }
}

function failedInitContainer({ status }: V1Pod): string | undefined {
  if (!status?.containerStatuses?.[0]?.state?.waiting) return undefined;
  return status.initContainerStatuses?.find(({ state }) => state?.terminated?.exitCode)?.name;
}
