import { type Input, LINE_FEED, RETURN } from "../input/input.ts";
import { BROKEN_ROW, RowError } from "../reading.ts";
import { Header, keyOf, type Layout } from "../table/header.ts";
import type { Row } from "../table/row.ts";
import { type Splitter, setCell } from "../table/split.ts";
import { fieldStartingWith, isSacctField, withoutWidth } from "./fields.ts";

const SPACE = 32;
const DASH = 45;
const MOST_TITLE_LINES = 60;
const USUAL_WIDTH = 10;
const WIDTHS: Readonly<Record<string, number>> = {
  ...{ jobid: 12, jobidraw: 12, user: 9, group: 9, uid: 6, gid: 6, nodelist: 15 },
  ...{ exitcode: 8, nnodes: 8, ntasks: 8, reqcpus: 8, reqnodes: 8, derivedexitcode: 15 },
  ...{ submit: 19, eligible: 19, start: 19, end: 19, timelimitraw: 12, tresusageintot: 14 },
};

/** sacct's default layout: columns of fixed widths, with one blank after each. */
export interface FixedWidthLayout extends Layout {
  readonly spans: readonly (readonly [from: number, to: number])[];
}

/** The layout that the line of dashes under the header shows, if there is one. */
export function fixedWidthLayout({ head }: Input): FixedWidthLayout | undefined {
  const lines = head.split("\n", MOST_TITLE_LINES);
  const ruler = lines.findIndex((line, index) => index > 0 && /^ *-{2,}( -+)+\s*$/.test(line));
  if (ruler < 0) return undefined;
  const spans = Array.from(
    lines[ruler].matchAll(/-+/g),
    ({ index, 0: dashes }) => [index, index + dashes.length] as const,
  );
  const names = spans.map(([from, to]) => {
    const name = lines[ruler - 1].slice(from, to).trim();
    return name.length === to - from ? fieldStartingWith(name) : name;
  });
  if (!names.map(keyOf).some(isSacctField) || names.length > 500) return undefined;
  return { header: new Header(names), delimiter: " ", skippedLines: ruler + 1, sample: [], spans };
}

/** The layout that sacct gives to `--noheader --format=JobID,JobName%30`. */
export function layoutOfFormat(fields: readonly string[]): FixedWidthLayout {
  const names = fields.map(withoutWidth);
  let at = 0;
  const spans = fields.map((field, column) => {
    const width =
      Math.abs(Number(field.split("%")[1])) || WIDTHS[keyOf(names[column])] || USUAL_WIDTH;
    at += width + 1;
    return [at - width - 1, at - 1] as const;
  });
  return { header: new Header(names), delimiter: " ", skippedLines: 0, sample: [], spans };
}

export class FixedWidthSplitter implements Splitter {
  readonly lines: number = 1;
  readonly #spans: FixedWidthLayout["spans"];

  constructor({ spans }: FixedWidthLayout) {
    this.#spans = spans;
  }

  split(bytes: Buffer, start: number, _: number, row: Row): number {
    const lineFeed = bytes.indexOf(LINE_FEED, start);
    const end = bytes[lineFeed - 1] === RETURN ? Math.max(start, lineFeed - 1) : lineFeed;
    row.bytes = bytes;
    row.count = 0;
    // Dumps that were joined repeat the line of dashes.
    if (bytes[start] === DASH && /^[- ]+$/.test(bytes.toString("latin1", start, end))) {
      return lineFeed + 1;
    }
    for (const [from, to] of this.#spans) {
      if (start + from >= end) break;
      setCell(row, row.count++, start + from, Math.min(end, start + to));
      if (start + to < end && bytes[start + to] !== SPACE) {
        const detail = `the columns do not line up at character ${to + 1}. sacct -P avoids that`;
        row.fault = new RowError(BROKEN_ROW, detail);
      }
    }
    return lineFeed + 1;
  }
}
