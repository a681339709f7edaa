import type { V1Pod } from "@kubernetes/client-node";
import { podAttempts } from "../../backend/kubernetes/pods.ts";
import type { History } from "../../core/history.ts";
import type { HistoryRow } from "../../core/history-rows.ts";
import { settleRepeats } from "../attempt-order.ts";
import { HistoryBuilder } from "../builder.ts";
import type { Input } from "../input/input.ts";
import type { ReadOptions } from "../options.ts";
import type { Reader } from "../reader.ts";
import { BAD_VALUE, RowError, type Tally } from "../reading.ts";
import { scanJson } from "../table/json.ts";

function attemptsOf(pod: V1Pod): HistoryRow[] {
  if (typeof pod.metadata?.name !== "string") throw new RowError(BAD_VALUE, "the pod has no name");
  try {
    return podAttempts(pod);
  } catch (error) {
    // The parser trusts the API's types, and a file need not keep to them.
    throw new RowError(BAD_VALUE, `a field of the pod is malformed (${(error as Error).message})`);
  }
}

/** The output of `kubectl get pods -o json`. */
export class PodsReader implements Reader {
  readonly #tally: Tally;
  readonly #table = new HistoryBuilder();
  readonly #fileStarts: number[] = [];

  constructor(_: ReadOptions, tally: Tally) {
    this.#tally = tally;
  }

  read(input: Input): Promise<void> {
    this.#fileStarts.push(this.#table.length);
    return scanJson(input, this.#tally, (record, line) => {
      if ((record.kind ?? "Pod") !== "Pod") {
        return this.#tally.leaveOut("an object that is not a pod", `${input.name}:${line}`);
      }
      for (const attempt of attemptsOf(record)) this.#table.addRow(attempt);
    });
  }

  finish(): History {
    this.#table.remove(settleRepeats(this.#table, this.#tally, { fileStarts: this.#fileStarts }));
    return this.#table.finish();
  }
}
