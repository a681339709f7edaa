import { useEffect, useState } from "preact/hooks";
import type { SteerOrder } from "../../../commands/serve/index.ts";

type Query = Record<string, string | number | undefined>;

const ASK_EVERY_MS = 1000;
const token = new URLSearchParams(location.search).get("token") ?? "";
/** Tells every part of the page to ask again at once. */
const changes = new EventTarget();

export function address(path: string, query: Query = {}): string {
  const given = Object.entries({ ...query, token }).filter(([, value]) => value);
  return `api/${path}?${new URLSearchParams(given.map(([name, value]) => [name, `${value}`]))}`;
}

async function call<Answer>(url: string, request: RequestInit): Promise<Answer> {
  const response = await fetch(url, request).catch(() => {
    throw new Error("Forestall does not answer, so this page is out of date.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** Says how many jobs it touched. */
export async function steer(order: SteerOrder): Promise<number> {
  const request = { method: "POST", body: JSON.stringify(order) };
  const { jobCount } = await call<{ jobCount: number }>(address("steer"), request);
  changes.dispatchEvent(new Event("change"));
  return jobCount;
}

export interface Live<Answer> {
  /** The latest, which stays while the next is awaited or cannot be had. */
  answer?: Answer;
  /** Whether it answers an earlier address than the present one. */
  isOutdated: boolean;
  problem?: string;
}

/** Keeps asking while the page is in view, one request at a time. */
export function useLive<Answer>(url: string): Live<Answer> {
  const [live, setLive] = useState<{ answer?: Answer; url?: string; problem?: string }>({});
  const [round, setRound] = useState(0);
  useEffect(() => {
    const stop = new AbortController();
    const { signal } = stop;
    const again = (): void => setRound(round + 1);
    let timer: number | undefined;
    changes.addEventListener("change", again, { signal });
    document.addEventListener("visibilitychange", again, { signal });
    call<Answer>(url, { signal })
      .then(
        (answer) => ({ answer, url, problem: undefined }),
        (error: Error) => ({ problem: error.message }),
      )
      .then((news) => {
        if (signal.aborted) return;
        setLive((before) => ({ ...before, ...news }));
        if (!document.hidden) timer = window.setTimeout(again, ASK_EVERY_MS);
      });
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, [url, round]);
  return { answer: live.answer, problem: live.problem, isOutdated: live.url !== url };
}
