import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { openPage, scrollsSideways } from "../browser.ts";
import { forestall, scratchFolder } from "../cli.ts";
import { HOSTILE_NAMES, writeHostileHistory } from "./hostile.ts";

const EXAMPLE = fileURLToPath(new URL("../../examples/history.txt", import.meta.url));

async function openReport(...args: string[]) {
  const path = join(scratchFolder(), "report.html");
  await forestall(["report", ...args, "--html", path]);
  const url = pathToFileURL(path).href;
  return { url, ...(await openPage(url, { offline: true })) };
}

/** The contrast, as WCAG reckons it, of the faintest body text with its card; and the card's light. */
function faintestText(page: Page) {
  return page.evaluate(() => {
    const light = (color: string) =>
      (color.match(/[\d.]+/g) ?? [])
        .slice(0, 3)
        .map(
          (part, at) =>
            ((Number(part) / 255 + 0.055) / 1.055) ** 2.4 * [0.2126, 0.7152, 0.0722][at],
        )
        .reduce((sum, part) => sum + part);
    const card = light(
      getComputedStyle(document.querySelector("section") as Element).backgroundColor,
    );
    const contrasts = [...document.querySelectorAll("section :is(p, em, td, th, h2, .x-tick)")]
      .map((element) => (light(getComputedStyle(element).color) + 0.05) / (card + 0.05))
      .map((ratio) => Math.max(ratio, 1 / ratio));
    return { card, contrast: Math.min(...contrasts) };
  });
}

test("the page works offline, in light and dark, and on a narrow screen", async () => {
  const { page, url, problems, requests } = await openReport(EXAMPLE, "--compare", "2025-03-08");
  expect(await page.locator(".ranked > li").count()).toBe(5);
  const name = page.getByRole("cell", { name: "call-variants", exact: true });
  expect(await name.count()).toBe(0);
  await page.locator("label", { hasText: "Job name" }).click();
  await name.waitFor();

  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    const { card, contrast } = await faintestText(page);
    expect(card > 0.5).toBe(colorScheme === "light");
    expect(contrast).toBeGreaterThan(4.5);
  }
  await page.setViewportSize({ width: 360, height: 700 });
  for (const tab of await page.locator("label, summary").all()) {
    await tab.click();
    expect(await scrollsSideways(page)).toBe(false);
  }
  expect(requests).toEqual([url]);
  expect(problems).toEqual([]);
});

test("a hostile name is shown as it was typed, and does nothing", async () => {
  const { page, problems } = await openReport(writeHostileHistory(scratchFolder()));
  const cells = await page.locator("td").allTextContents();
  for (const name of HOSTILE_NAMES.slice(0, 5)) expect(cells).toContain(name);
  expect(await page.locator("script, img, b").count()).toBe(0);
  expect(problems).toEqual([]);
});
