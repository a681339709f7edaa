import { setTimeout as sleep } from "node:timers/promises";
import type { KubernetesListObject, KubernetesObject } from "@kubernetes/client-node";
import { type Api, backOffMs, Refusal, type Resource, statusOf } from "./api.ts";
import { linesOf } from "./lines.ts";

const WATCH_SECONDS = 300;
/** The server sends a bookmark every minute, so a longer silence is a dead connection. */
const SILENCE_MS = 150_000;
const SHORTEST_WATCH_MS = 1000;
const RELIST_GAP_MS = 3000;
const PAGE_SIZE = "500";
const EXPIRED = 410;

export interface MirrorListener<Item> {
  /** An object as it now is, or as it last was. */
  see(item: Item, isGone: boolean): void;
  /** Called with each failure to reach the cluster, and without one when it answers. */
  reached(failure?: Error): void;
}

/** Follows some objects with one list and one watch, through disconnects and expired versions. */
export class Mirror<Item extends KubernetesObject> {
  readonly #api: Api;
  readonly #path: string;
  readonly #selector: Record<string, string>;
  readonly #listener: MirrorListener<Item>;
  #items = new Map<string | undefined, Item>();
  #version: string | undefined;
  #listBeganMs = -Infinity;
  #endWatch: (() => void) | undefined;

  constructor(
    api: Api,
    resource: Resource,
    selector: Record<string, string>,
    listener: MirrorListener<Item>,
  ) {
    this.#api = api;
    this.#path = api.pathOf(resource);
    this.#selector = selector;
    this.#listener = listener;
  }

  /** Resolves after the first list, and then goes on until the API is closed. */
  async start(): Promise<void> {
    await this.#list();
    void this.#keepUp();
  }

  /**
   * Whether all that existed at that moment has been seen. A watch may lag, so only a list shows
   * that something is absent. If there has been none since, one is asked for.
   */
  hasListedSince(momentMs: number): boolean {
    if (this.#listBeganMs >= momentMs) return true;
    if (performance.now() - Math.max(momentMs, this.#listBeganMs) > RELIST_GAP_MS) {
      this.#endWatch?.();
    }
    return false;
  }

  async #keepUp(): Promise<void> {
    const { closed } = this.#api;
    for (let failures = 0; !closed.aborted; ) {
      const beganMs = performance.now();
      try {
        if (this.#version === undefined) await this.#list();
        await this.#watch();
        failures = 0;
      } catch (error) {
        if (performance.now() - beganMs > SILENCE_MS) failures = 0;
        // A server that was restored from a backup does not know our version either.
        if (statusOf(error) === EXPIRED || statusOf(error) >= 500) this.#version = undefined;
        if (statusOf(error) !== EXPIRED && !closed.aborted) this.#listener.reached(error as Error);
        failures++;
      }
      const pauseMs =
        failures > 0 ? backOffMs(failures) : beganMs + SHORTEST_WATCH_MS - performance.now();
      await sleep(Math.max(0, pauseMs), undefined, { signal: closed }).catch(() => {});
    }
  }

  async #list(): Promise<void> {
    const beganMs = performance.now();
    const items: Item[] = [];
    let page: KubernetesListObject<Item> & { metadata?: { continue?: string } };
    let next: string | undefined;
    do {
      const query = { ...this.#selector, limit: PAGE_SIZE, continue: next };
      page = await this.#api.call({ path: this.#path, query });
      items.push(...page.items);
      next = page.metadata?.continue || undefined;
    } while (next);

    const earlier = this.#items;
    this.#items = new Map(items.map((item) => [item.metadata?.uid, item]));
    for (const [uid, item] of earlier) if (!this.#items.has(uid)) this.#listener.see(item, true);
    for (const item of items) this.#listener.see(item, false);
    this.#version = page.metadata?.resourceVersion;
    this.#listBeganMs = beganMs;
    this.#listener.reached();
  }

  async #watch(): Promise<void> {
    const query = {
      ...this.#selector,
      watch: "true",
      allowWatchBookmarks: "true",
      resourceVersion: this.#version,
      timeoutSeconds: String(WATCH_SECONDS),
    };
    const response = await this.#api.open({ path: this.#path, query }, SILENCE_MS);
    this.#listener.reached();
    this.#endWatch = () => response.destroy(new Refusal(EXPIRED, "a new list is wanted"));
    try {
      for await (const lines of linesOf(response)) {
        for (const line of lines) this.#take(JSON.parse(line.toString()));
      }
    } finally {
      this.#endWatch = undefined;
    }
  }

  #take({
    type,
    object,
  }: {
    type: string;
    object: Item & { code: number; message: string };
  }): void {
    if (type === "ERROR") throw new Refusal(object.code, object.message);
    this.#version = object.metadata?.resourceVersion;
    if (type === "BOOKMARK") return;
    if (type === "DELETED") this.#items.delete(object.metadata?.uid);
    else this.#items.set(object.metadata?.uid, object);
    this.#listener.see(object, type === "DELETED");
  }
}
