import type { BackendSettings } from "../../core/backend.ts";
import { SurroundingsError } from "../../core/errors.ts";
import { statusOf } from "./api.ts";

const MENTION_AFTER_MS = 5000;
/** A server that is starting refuses everyone for a moment, and a token takes time to renew. */
const REFUSED_FOR_MS = 120_000;

/** Tells the user when the cluster is out of reach. Only a lasting refusal ends the run. */
export class Contact {
  readonly #settings: BackendSettings;
  #lostAtMs: number | undefined;
  #refusedAtMs: number | undefined;
  #wasMentioned = false;

  constructor(settings: BackendSettings) {
    this.#settings = settings;
  }

  note(failure: Error | undefined): void {
    const nowMs = performance.now();
    const isRefusal = statusOf(failure) === 401 || statusOf(failure) === 403;
    this.#lostAtMs = failure && (this.#lostAtMs ?? nowMs);
    this.#refusedAtMs = isRefusal ? (this.#refusedAtMs ?? nowMs) : undefined;
    const isLost = nowMs - (this.#lostAtMs ?? nowMs) > MENTION_AFTER_MS;
    if (isLost !== this.#wasMentioned) {
      const lost = `The cluster does not answer (${failure?.message}). Jobs go on, and so will we.`;
      this.#settings.say(isLost ? lost : "The cluster answers again.");
    }
    this.#wasMentioned = isLost;
    if (nowMs - (this.#refusedAtMs ?? nowMs) <= REFUSED_FOR_MS) return;
    this.#settings.fail(
      new SurroundingsError(
        `The cluster now refuses us (${failure?.message}). The jobs go on: log in, and run again.`,
      ),
    );
  }
}
