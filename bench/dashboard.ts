// `npm run bench -- dashboard [JOBS]`: the dashboard of a large batch, timed in Chromium.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { run } from "../dist/commands/run/index.js";
import { table } from "../dist/view/terminal.js";
import { launchChromium } from "../test/chromium.ts";
import { crowd, sweep } from "../test/dashboard/crowd.ts";
import { MAIN, median, outPath } from "./measure.ts";

const jobCount = Number(process.argv.find((word) => /^\d+$/.test(word)) ?? 100_000);
const [jobs, state] = [outPath(`crowd-${jobCount}.yaml`), outPath(`crowd-${jobCount}`)];

if (!existsSync(state)) {
  writeFileSync(jobs, `jobs:\n${sweep("align", jobCount)}`);
  const on = crowd(
    40,
    ({ attempt }) =>
      attempt % 23 ? { outcome: "completed" } : { outcome: "failed", exitCode: 1 + (attempt % 3) },
    ({ attempt }) => 0.01 * (attempt % 7),
  );
  await run({ jobs, state, on, schedule: "fcfs", remedy: "none", model: "last" });
}

async function millisecondsOf(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

const browser = await launchChromium();
const server = spawn(process.execPath, [MAIN, "serve", "--state", state]);
try {
  let url = "";
  const lines: [string, number][] = [];
  const time = async (name: string, work: (round: number) => Promise<unknown>, rounds = 9) => {
    const times: number[] = [];
    for (let round = 0; round < rounds; round++)
      times.push(await millisecondsOf(() => work(round)));
    lines.push([name, median(times)]);
  };
  const listen = async () => {
    url = /http\S+/.exec(String(await once(server.stdout, "data")))?.[0] ?? "";
  };
  await time("Start `serve`", listen, 1);
  const page = await browser.newPage();
  // Playwright's own waiting backs off, which would add to the times.
  const shows = (selector: string, text: string) =>
    page.waitForFunction(
      ([selector, text]) => document.querySelector(selector)?.textContent?.includes(text),
      [selector, text],
    );
  await time("Open the page", () => page.goto(url).then(() => shows(".job-list", "align")), 3);
  await time("Search", async (round) => {
    await page.fill("#search", `n=777${round}]`);
    await shows(".job-list", `n=777${round}]`);
  });
  await time("Refresh, in the server", (round) =>
    fetch(url.replace("/?", `/api/overview?seconds=${1000 + round}&`)).then((got) => got.text()),
  );
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable");
  const busySeconds = async () =>
    (await session.send("Performance.getMetrics")).metrics.find(
      ({ name }) => name === "TaskDuration",
    )?.value ?? NaN;
  const before = await busySeconds();
  await page.waitForTimeout(5000);
  lines.push(["The page's work in each second", ((await busySeconds()) - before) * 200]);
  console.log(
    table(
      [`${jobCount} jobs`, "ms"],
      lines.map(([name, ms]) => [name, ms.toFixed(0)]),
    ),
  );
} finally {
  server.kill();
  await browser.close();
}
