import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));

/**
 * A fenced block. Its opening line says how it is tested: `sh` runs and must succeed, unless
 * `exit=1` says otherwise; `sh serves` must stay up; `ts` runs; `file=NAME` is saved; `text` is only
 * shown. `needs=SUITE` leaves it to that suite.
 */
export interface Block {
  place: string;
  language: string;
  marks: Record<string, string | undefined>;
  text: string;
}

export interface Page {
  path: string;
  text: string;
  blocks: Block[];
}

function readPage(path: string): Page {
  const text = readFileSync(join(CHECKOUT, path), "utf8");
  const blocks = [...text.matchAll(/^( *)```(.*)\n([\s\S]*?)^\1```$/gm)].map((match) => {
    const [language, ...marks] = match[2].split(" ");
    return {
      place: `${path}:${text.slice(0, match.index).split("\n").length}`,
      language,
      marks: Object.fromEntries(marks.map((mark) => [...mark.split("="), ""].slice(0, 2))),
      text: match[3].replace(new RegExp(`^${match[1]}`, "gm"), ""),
    };
  });
  return { path, text, blocks };
}

export const PAGES: Page[] = [
  "README.md",
  ...readdirSync(join(CHECKOUT, "docs")).map((name) => `docs/${name}`),
]
  .filter((path) => path.endsWith(".md"))
  .map(readPage);

export const isRun = ({ language, marks }: Block) =>
  marks.file === undefined && (language === "sh" || language === "ts");

/** The pages with something to run in a suite. With no suite: in a bare clone. */
export const pagesFor = (suite?: string) =>
  PAGES.filter(({ blocks }) => blocks.some((block) => isRun(block) && block.marks.needs === suite));
