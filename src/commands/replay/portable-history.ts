import { type History, TEXT_COLUMNS, type TextColumn } from "../../core/history.ts";

interface PortableText {
  readonly codes: Int32Array;
  readonly size: number;
  readonly labels: readonly string[];
}

/** A history as plain data, which can be sent to another thread. */
export interface PortableHistory {
  readonly rest: object;
  readonly text: Readonly<Record<string, PortableText>>;
  readonly extras: readonly (Omit<History["extras"][number], "values"> & {
    readonly values: Float64Array | PortableText;
  })[];
}

function packText({ codes, labels }: TextColumn, needsLabels: boolean): PortableText {
  const length = needsLabels ? labels.size : 0;
  return { codes, size: labels.size, labels: Array.from({ length }, (_, at) => labels.label(at)) };
}

function unpackText({ codes, size, labels }: PortableText): TextColumn {
  return { codes, labels: { size, label: (code) => labels[code] ?? "" } };
}

/** Leaves out the labels that a simulation never reads, of which there can be one for each row. */
export function packHistory(history: History): PortableHistory {
  const isRead = (name: string): boolean =>
    name === "job" ? history.after.labels.size > 1 : name !== "nodes";
  const unpacked = new Set<string>([...TEXT_COLUMNS, "extras"]);
  return {
    rest: Object.fromEntries(Object.entries(history).filter(([name]) => !unpacked.has(name))),
    text: Object.fromEntries(
      TEXT_COLUMNS.map((name) => [name, packText(history[name], isRead(name))]),
    ),
    extras: history.extras.map(({ values, ...about }) => ({
      ...about,
      values: values instanceof Float64Array ? values : packText(values, false),
    })),
  };
}

export function unpackHistory({ rest, text, extras }: PortableHistory): History {
  return {
    ...rest,
    ...Object.fromEntries(TEXT_COLUMNS.map((name) => [name, unpackText(text[name])])),
    extras: extras.map(({ values, ...about }) => ({
      ...about,
      values: values instanceof Float64Array ? values : unpackText(values),
    })),
  } as unknown as History;
}
