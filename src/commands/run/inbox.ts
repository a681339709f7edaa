import type { BackendEvent } from "../../core/events.ts";

/** Gathers what the backend reports between rounds, and wakes the controller for it. */
export class Inbox {
  #events: BackendEvent[] = [];
  #fault: Error | undefined;
  #isNudged = false;
  #wake: (() => void) | undefined;

  report(event: BackendEvent): void {
    this.#events.push({ ...event });
    this.nudge();
  }

  fail(error: Error): void {
    this.#fault ??= error;
    this.nudge();
  }

  nudge(): void {
    this.#isNudged = true;
    this.#wake?.();
  }

  /** Waits for news, for so long at most. Whatever arrives in the same turn comes with it. */
  async wait(seconds: number): Promise<void> {
    if (!this.#isNudged) {
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, Math.ceil(seconds * 1000));
        this.#wake = (): void => {
          clearTimeout(timer);
          resolve();
        };
      });
    }
    await new Promise(setImmediate);
    this.#wake = undefined;
    this.#isNudged = false;
  }

  take(): BackendEvent[] {
    if (this.#fault !== undefined) throw this.#fault;
    return this.#events.splice(0);
  }
}
