import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Page } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { openPage, scrollsSideways } from "../browser.ts";
import { batchIn, statesOf, waitFor } from "../run/batches.ts";
import { sweep } from "./crowd.ts";
import { addressFrom, serveIn } from "./serving.ts";

const NAME = "<img src=x onerror=alert(1)>";
const JOBS = `jobs:
  - { name: quick, run: "true", each: { n: "1..30" } }
  - name: "${NAME}"
    run: "[ -e fixed ] || { echo '<script>alert(2)</script> is missing'; exit 3; }; echo mended"
  - { name: slow, run: "echo first | tee began; ${waitFor("more")}; echo second; ${waitFor("never")}" }
  - { name: last, run: "${waitFor("go")}" }
`;

const section = (page: Page, title: string) =>
  page.locator("section", { has: page.getByRole("heading", { name: title, exact: true }) });
const button = (within: Pick<Page, "getByRole">, name: string) =>
  within.getByRole("button", { name, exact: true });

/** Says yes to each question, and lists them. */
function agreeing(page: Page): string[] {
  const asked: string[] = [];
  page.on("dialog", (dialog) => {
    asked.push(dialog.message());
    return dialog.accept();
  });
  return asked;
}

test("a real run is followed, searched, retried and cancelled from the page", async () => {
  const batch = batchIn({ "jobs.yaml": JOBS });
  const run = batch.start();
  await batch.untilLines("began", 1);
  const { url, child } = await serveIn(batch.folder);
  const { page, problems, requests } = await openPage(url.href);
  const asked = agreeing(page);
  const [jobs, dialog] = [section(page, "Jobs"), page.getByRole("dialog")];

  await page.getByText("91% of 33 jobs").waitFor();
  await page.getByText("33 attempts").waitFor();
  expect(await section(page, "Jobs on nodes").locator("path").count()).toBe(33);
  expect(await section(page, "Node health").locator("tbody tr").count()).toBe(1);
  await button(jobs, "Next").click();
  await jobs.getByText("26 to 33 of 33 jobs").waitFor();

  const failures = section(page, "Failures by cause");
  await failures.getByText("<script>alert(2)</script> is missing").waitFor();
  await button(failures, "1 job").click();
  await jobs.getByText("1 to 1 of 1 job").waitFor();
  await button(jobs, NAME).click();
  await dialog.getByText("give up:").waitFor();
  batch.write("fixed");
  await button(dialog, "Retry").click();
  await dialog.getByText("mended", { exact: true }).waitFor();
  await dialog.getByLabel("Attempt").selectOption("1");
  await dialog.getByText("<script>alert(2)</script> is missing", { exact: true }).waitFor();
  const log = await dialog.getByRole("link").getAttribute("href");
  expect(await (await fetch(new URL(log ?? "", url))).text()).toContain("is missing\n");
  await page.keyboard.press("Escape");

  await jobs.getByTitle("Drop this filter").click();
  await jobs.getByLabel("Search").pressSequentially("SLOW");
  await button(jobs, "slow").click();
  await dialog.getByText("first", { exact: true }).waitFor();
  batch.write("more");
  await dialog.getByText("first second", { exact: true }).waitFor();
  await button(dialog, "Cancel").click();
  await dialog.getByText("Cancelled 1 job.").waitFor();
  await button(dialog, "Close").click();

  await button(page, "Pause").click();
  await page.getByText("nothing new starts").waitFor();
  await button(page, "Resume").click();
  await button(page, "Pause").waitFor();
  await page.setViewportSize({ width: 360, height: 700 });
  expect(await scrollsSideways(page)).toBe(false);

  batch.write("go");
  await run.ended;
  await page.getByText("nothing is to run").waitFor();
  expect(statesOf(await batch.status())).toMatchObject({ [NAME]: "completed", slow: "cancelled" });
  expect(asked).toEqual(["Cancel this job?"]);
  expect(problems).toEqual([]);
  expect(requests.filter((request) => !request.startsWith(url.origin))).toEqual([]);

  child.kill("SIGKILL");
  await page.getByText("Forestall does not answer").waitFor();
});

test("100,000 jobs make no larger a page, and are searched and cancelled at once", async () => {
  const first = `- { name: first, run: "${waitFor("never")}" }\n`;
  const many = sweep("many", 100_000).replace(" } }", " }, after: [first] }");
  const batch = batchIn({ "jobs.yaml": `jobs:\n${first}${many}` });
  const { page, problems } = await openPage((await addressFrom(batch.start("--serve"))).href);
  agreeing(page);
  const jobs = section(page, "Jobs");
  await jobs.getByText("1 to 25 of 100,001 jobs").waitFor();
  expect(await page.locator("*").count()).toBeLessThan(1000);
  await button(jobs, "Last").click();
  await button(jobs, "many[n=100000]").waitFor();

  await jobs.getByLabel("Search").fill("many n=9");
  await button(jobs, "Cancel 11,111 jobs").click();
  await button(jobs, "Retry 11,111 jobs").waitFor();
  await button(page, "cancelled 11,111").waitFor();
  expect(problems).toEqual([]);
});

test("another site's page gets nothing, even with the token", async () => {
  const batch = batchIn({ "jobs.txt": "exit 1\n" });
  await batch.run();
  const { url } = await serveIn(batch.folder);
  const api = (path: string) => new URL(`/api/${path}${url.search}`, url).href;
  const { scene } = await (await fetch(api("overview"))).json();
  const site = createServer((_, response) => response.end("another site")).listen(0, "127.0.0.1");
  onTestFinished(() => void site.close());
  await once(site, "listening");

  const { page } = await openPage(`http://127.0.0.1:${(site.address() as AddressInfo).port}/`);
  const body = JSON.stringify({ scene, action: "retry", job: 1 });
  await page.evaluate(
    ([to, body]) => fetch(to, { method: "POST", mode: "no-cors", body }).then(String, String),
    [api("steer"), body],
  );
  await page.evaluate((to) => location.assign(to), url.href);
  await page.getByText("Other sites are refused").waitFor();
  expect((await batch.status()).counts.failed).toBe(1);
  expect(await (await fetch(api("steer"), { method: "POST", body })).json()).toEqual({
    jobCount: 1,
  });
});
