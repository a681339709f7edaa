import { execFileSync } from "node:child_process";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { loadHistory } from "../commands/load-history.ts";
import { InputError } from "../core/errors.ts";
import { DAY } from "../core/units.ts";
import { NEXTFLOW, SACCT, SAMPLES, TABLE } from "./formats/samples.fixture.ts";
import { folderOf, lines, read, rowsOf, utc } from "./history.fixture.ts";
import { openChunks } from "./input/open.ts";
import { Sources } from "./read.ts";
import { Tally } from "./reading.ts";

type Change = (text: string, separator: string) => string | Buffer;

const ANY_FILE: Record<string, Change> = {
  "CRLF line ends": (text) => text.replaceAll("\n", "\r\n"),
  "a byte-order mark": (text) => `\ufeff${text}`,
  "no last line end": (text) => text.trimEnd(),
  "empty rows": (text) => `\n${text.replaceAll("\n", "\n\n")}`,
  gzip: (text) => gzipSync(text),
};
const ANY_TABLE: Record<string, Change> = {
  semicolons: (text, separator) => text.replaceAll(separator, ";"),
  tabs: (text, separator) => text.replaceAll(separator, "\t"),
  "a title row": (text) => `Jobs of March\n\n${text}`,
  "capital names": (text) => text.replace(/.*/, (names) => names.toUpperCase()),
  "small letters": (text) => text.replace(/[A-Z]{4,}/g, (word) => word.toLowerCase()),
  "rows of separators": (text, separator) =>
    text + text.split("\n")[0].replace(new RegExp(`[^${separator}]`, "g"), ""),
  "a row of totals": (text, separator) =>
    `${text}Total${text.split("\n")[0].replace(new RegExp(`[^${separator}]`, "g"), "")}7\n`,
  "a spreadsheet's day numbers": (text) =>
    text.replace(/\d{4}-[\d-]{5}[T ][\d:.]+/g, (date) =>
      (utc(date.replace(" ", "T")) / DAY + 25_569).toFixed(10),
    ),
  "quoted cells": (text, separator) =>
    text.replace(/.+/g, (line) => `"${line.split(separator).join('","')}"`),
  "day-first dates": (text) => text.replace(/(\d{4})-(\d\d)-(\d\d)[T ]/g, "$3/$2/$1 "),
  "month-first dates": (text) => text.replace(/(\d{4})-(\d\d)-(\d\d)[T ]/g, "$2/$3/$1 "),
};

describe.each(Object.entries(SAMPLES))("%s", (_, sample) => {
  const separator = { [SACCT]: "|", [TABLE]: ",", [NEXTFLOW]: "\t" }[sample];
  const changes = Object.entries({ ...ANY_FILE, ...(separator && ANY_TABLE) });

  test.each(changes)("reads the same with %s", async (_, change) => {
    const { rows } = await read(sample);
    expect(rows).not.toEqual([]);
    expect((await read(change(sample, separator))).rows).toEqual(rows);
  });

  test("damaged at random, it is read or refused, and nothing crashes", async () => {
    const inserts = ["", "\n", "|", ",", '"', "\0", "{", "]", "-", "9".repeat(30), "[1-99999999]"];
    const edit = fc.tuple(fc.nat(sample.length), fc.nat(12), fc.constantFrom(...inserts));
    const property = fc.asyncProperty(fc.array(edit, { maxLength: 4 }), async (edits) => {
      const text = edits.reduce(
        (soFar, [at, cut, insert]) => soFar.slice(0, at) + insert + soFar.slice(at + cut),
        sample,
      );
      async function* chunks() {
        yield Buffer.from(text);
      }
      const sources = new Sources({}, new Tally());
      try {
        await sources.readInput(await openChunks("dump", chunks()));
        sources.finish();
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
        expect((error as Error).message).toContain("dump");
      }
    });
    await fc.assert(property, { seed: 3, numRuns: Number(process.env.FORESTALL_RUNS ?? 200) });
  });
});

test("a folder may mix formats, and what holds no history is named", async () => {
  const folder = folderOf({ "a.txt": SACCT, "deep/b.csv": TABLE, "notes.md": "Ask ada." });
  const { history, reading } = await loadHistory([folder]);
  expect(rowsOf(history).map((row) => row.job)).toEqual(["7", "8", "a1", "a2"]);
  expect(reading.notes.join()).toMatch(/Passed over .*notes\.md/);
});

test("a named pipe is read as a file is", async () => {
  const folder = folderOf({ dump: SACCT });
  execFileSync("sh", ["-c", "mkfifo pipe; cat dump >pipe 2>&1 </dev/null &"], {
    cwd: folder,
    stdio: "ignore",
  });
  expect((await loadHistory([`${folder}/pipe`])).history.length).toBe(2);
});

test("a date that could be either way round is not guessed", async () => {
  const text = lines("job,start", "a,01/02/2024 10:00");
  await expect(read(text)).rejects.toThrow(/dump:2: .*--date-order/);
  const { rows } = await read(text, { dateOrder: "dmy" });
  expect(rows[0].start).toBe(utc("2024-02-01T10:00:00"));
});

test.each([
  ["an empty file", "", /dump: there is nothing in it/],
  ["a letter", "Dear all,\nthe cluster is down.\n", /dump:1: this is no known kind/],
  ["a program", Buffer.from([127, 69, 76, 70, 0, 0, 1]), /dump.*not text/],
  ["cut-off gzip", gzipSync(SACCT).subarray(0, 100), /dump: .*cut off/],
  ["cut-off JSON", SAMPLES["sacct-json"].slice(0, 400), /dump:\d+: .*cut off/],
])("%s gets a message with its place and cause", async (_, content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});

test("--since keeps what had not ended by then", async () => {
  const { rows, reading } = await read(SACCT, { since: "2024-03-22" });
  expect(rows.map((row) => row.job)).toEqual(["8"]);
  expect(reading.leftOut).toMatchObject([{ rows: 1 }]);
});
