import type { History, TextColumn } from "../core/history.ts";
import type { Reading } from "./reading.ts";

/** Ids such as `12`, `12_7`, `12+0` and `12/7` name nobody. Those of pods and of batches do. */
const NUMERIC_ID = /^[\d_+/[\],%-]*$/;

/** Gives each distinct text a stand-in, numbered as they are met. */
function standIns(kind: string): (text: string) => string {
  const numbers = new Map<string, number>();
  return (text) => {
    if (!numbers.has(text)) numbers.set(text, numbers.size + 1);
    return `${kind}${numbers.get(text)}`;
  };
}

function relabelled({ codes, labels }: TextColumn, replace: (text: string) => string): TextColumn {
  const texts = Array.from({ length: labels.size }, (_, code) =>
    code === 0 ? "" : replace(labels.label(code)),
  );
  return { codes, labels: { size: texts.length, label: (code) => texts[code] } };
}

/** The same history with stand-ins for every name. Equal names stay equal, and nothing else shows. */
export function anonymousHistory(history: History): History {
  const [jobName, nodeName] = [standIns("job"), standIns("node")];
  const idOf = (id: string): string => (NUMERIC_ID.test(id) ? id : jobName(id));
  const idsOf = (list: string): string =>
    JSON.stringify((list.match(/"(?:[^"\\]|\\.)*"/g) ?? []).map((id) => idOf(id.slice(1, -1))));
  return {
    ...history,
    ...Object.fromEntries(
      (["cluster", "user", "account", "name", "queue"] as const).map((kind) => [
        kind,
        relabelled(history[kind], standIns(kind)),
      ]),
    ),
    job: relabelled(history.job, idOf),
    after: relabelled(history.after, idsOf),
    nodes: relabelled(history.nodes, (list) => list.split(",").map(nodeName).join(",")),
    extras: history.extras.map((extra) =>
      extra.values instanceof Float64Array
        ? extra
        : { ...extra, values: relabelled(extra.values, standIns(extra.name)) },
    ),
  };
}

/** The same account with no path and no quoted cell, either of which may hold a name. */
export function anonymousReading(reading: Reading): Reading {
  const fileName = standIns("file");
  const sources = reading.sources.map((source) => ({ ...source, path: fileName(source.path) }));
  const pathOf = (text: string): string | undefined =>
    reading.sources.find(({ path }) => text.startsWith(`${path}:`))?.path;
  const placeOf = (example: string): string => {
    const path = pathOf(example);
    return path ? fileName(path) + (/^:\d+/.exec(example.slice(path.length))?.[0] ?? "") : "";
  };
  const scrubbed = (note: string): string => {
    const path = pathOf(note);
    if (path) return fileName(path) + note.slice(path.length);
    return note
      .replace(/^Passed over (?!\d+ more).*/s, "Passed over a file that holds no history.")
      .replace(/"[^"]*"/g, '"..."');
  };
  return {
    ...reading,
    sources,
    leftOut: reading.leftOut.map((each) => ({ ...each, example: placeOf(each.example) })),
    notes: [...new Set(reading.notes.map(scrubbed))],
  };
}
