import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import type { Report } from "../../src/commands/report/index.ts";
import { forestall, scratchFolder } from "../cli.ts";
import { HOSTILE_NAMES, writeHostileHistory } from "./hostile.ts";

const EXAMPLE = fileURLToPath(new URL("../../examples/history.txt", import.meta.url));

test("the example's bad node is the first change, with its money and energy", async () => {
  const flags = [
    "--cpu-price",
    "0.5",
    "--cpu-watts",
    "10",
    "--compare",
    "2025-03-08",
    "--top",
    "2",
  ];
  const { stdout } = await forestall(["report", "-", "--json", ...flags], {
    input: readFileSync(EXAMPLE, "utf8"),
  });
  const { changes, totals, comparison, by }: Report = JSON.parse(stdout);
  expect(changes).toHaveLength(5);
  expect(changes[0].title).toBe("Drain and test node n4");
  expect(changes[0].saved.cost).toBeCloseTo(changes[0].saved.cpuHours / 2);
  expect(changes[0].saved.energyKwh).toBeCloseTo(changes[0].saved.cpuHours / 100);
  const sides = [comparison?.before, comparison?.after].map(
    (side) => side?.totals.all.attempts ?? 0,
  );
  expect(sides[0] + sides[1]).toBe(totals.all.attempts);
  expect(by.user?.groups).toHaveLength(2);
});

test("names stay text in the terminal, the page and a spreadsheet", async () => {
  const folder = scratchFolder();
  const [page, table] = [join(folder, "page.html"), join(folder, "attempts.csv")];
  const history = writeHostileHistory(folder);
  const { stdout, stderr, status } = await forestall([
    "report",
    history,
    "--html",
    page,
    "--attempts",
    table,
  ]);
  expect(status, stderr).toBe(0);
  expect(stdout).toContain("\\x1b]0;owned\\x07");
  expect(stdout + stderr).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
  expect(readFileSync(page, "utf8")).toContain("&lt;script>alert(1)");
  expect(readFileSync(page, "utf8")).not.toMatch(/<script|<img|<b>|<i>/);
  const cells: string[] = parse(readFileSync(table, "utf8")).flat();
  expect(cells.filter((cell) => /^[=+@]/.test(cell))).toEqual([]);

  const json = (await forestall(["report", table, "--json"])).stdout;
  const again: Report = JSON.parse(json);
  expect(again.by.name?.groups.map(({ name }) => name).sort()).toEqual(HOSTILE_NAMES.toSorted());
});

test("--anonymize leaves no name in any form of the report", async () => {
  const page = join(scratchFolder(), "page.html");
  const names = /\b(call-variants|assemble|notebook|n4|history\.txt)\b/;
  expect((await forestall(["report", EXAMPLE])).stdout).toMatch(names);
  const { stdout, status } = await forestall([
    "report",
    EXAMPLE,
    "--anonymize",
    "--json",
    "--html",
    page,
  ]);
  expect(status).toBe(0);
  expect(stdout + readFileSync(page, "utf8")).not.toMatch(names);
});

test.each([
  [[], "Name a history"],
  [[EXAMPLE, "--compare", "2031-01-01"], "second period"],
  [[EXAMPLE, "--cpu-price", "cheap"], "Give a number"],
])("%j is refused", async (flags, message) => {
  const ending = await forestall(["report", ...flags]);
  expect(ending).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining(message) });
});
