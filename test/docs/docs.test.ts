import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { followPage } from "./follow.ts";
import { CHECKOUT, isRun, PAGES, pagesFor } from "./pages.ts";

test.each(pagesFor())("$path works as written", (page) => followPage(page), 300_000);

test("every block is run by some suite, saved for one that is, or only shown", () => {
  const ci = readFileSync(join(CHECKOUT, ".ci/run"), "utf8");
  const untested = PAGES.flatMap(({ blocks }) => blocks).filter((block) => {
    const { needs, file } = block.marks;
    if (!isRun(block)) return file === undefined && block.language !== "text";
    if (needs === "ci") return !ci.includes(`step ${block.text}`);
    return needs !== undefined && !existsSync(join(CHECKOUT, `test/docs/docs.${needs}.test.ts`));
  });
  expect(untested.map(({ place }) => place)).toEqual([]);
});

test("every link leads somewhere, and the README lists every page", () => {
  const anchorsOf = (path: string) =>
    [...readFileSync(path, "utf8").matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w\- ]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = PAGES.flatMap(({ path, text }) =>
    [...text.matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)]*))?\)/g)].flatMap(
      ([link, file, anchor]) => {
        const target = join(CHECKOUT, file ? join(dirname(path), file) : path);
        const isThere = existsSync(target) && (!anchor || anchorsOf(target).includes(anchor));
        return isThere ? [] : `${path}: ${link}`;
      },
    ),
  );
  expect(broken).toEqual([]);
  const [readme, ...others] = PAGES;
  expect(
    others.map(({ path }) => path).filter((path) => !readme.text.includes(`(${path})`)),
  ).toEqual([]);
});
