import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { PAGES } from "../docs/pages.ts";
import { stranger } from "./stranger.ts";

const user = stranger();
const tarball = () =>
  join(user.clone, readdirSync(user.clone).find((name) => name.endsWith(".tgz")) ?? "");

beforeAll(async () => {
  const shell = user.shellIn(user.clone);
  await shell`npm ci --ignore-scripts`;
  await shell`npm pack`;
});

const PROGRAM = `import { writeFileSync } from "node:fs";
import { type BatchStatus, run } from "forestall";
writeFileSync("commands.txt", "echo one\\necho two\\n");
const { counts }: BatchStatus = await run({ jobs: "commands.txt" });
console.log(counts.completed);
// @ts-expect-error The types are real.
export const wrong: string = counts.completed;
`;

/** The newest glibc symbol that each native library for this machine asks for. */
function glibcNeeds(folder: string): Record<string, number> {
  const natives = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter(
    (path) => /\.(node|so)$/.test(path) && path.includes(`linux-${process.arch}`),
  );
  const minorsIn = (path: string) =>
    [...readFileSync(join(folder, path), "latin1").matchAll(/\0GLIBC_2\.(\d+)/g)].map(([, minor]) =>
      Number(minor),
    );
  return Object.fromEntries(natives.map((path) => [path, Math.max(0, ...minorsIn(path))]));
}

describe.each([20, 22, 24])("on Node %i", (version) => {
  let nodeBin: string;
  beforeAll(async () => {
    nodeBin = await user.installNode(version);
  });

  test.each(["tarball", "git"])(
    "from a %s, it runs a batch and serves a program",
    async (source) => {
      const folder = user.folder(`${source}${version}`);
      const shell = user.shellIn(folder, nodeBin);
      expect((await shell`node --version`).stdout).toMatch(new RegExp(`^v${version}\\.`));
      await shell`npm init --yes`;
      await shell`npm install ${source === "git" ? `git+file://${user.clone}` : tarball()}`;
      if (version === 22) {
        // This one needs a newer glibc. It is optional, and all that follows must work without it.
        rmSync(join(folder, "node_modules/@photostructure"), { recursive: true, force: true });
        const needs = glibcNeeds(join(folder, "node_modules"));
        expect(Object.keys(needs).join()).toContain("duckdb");
        expect(Object.entries(needs).filter(([, minor]) => minor > 28)).toEqual([]);
      }

      await shell`cp -r node_modules/forestall/examples .`;
      const ran = await shell({ reject: false })`npx forestall run examples/first-batch/jobs.yaml`;
      expect([ran.exitCode, ran.stdout]).toEqual([
        1,
        expect.stringContaining("7 of 8 jobs completed"),
      ]);
      expect(ran.stderr).not.toMatch(/warning/i);
      await shell`npx forestall report examples/history.txt --attempts a.parquet --html report.html`;
      await shell`npx forestall evaluate a.parquet`;

      // With the tarball, every TypeScript example of the docs is compiled too.
      const examples = PAGES.flatMap(({ blocks }) => blocks).filter(
        ({ language }) => language === "ts",
      );
      writeFileSync(join(folder, "program.mts"), PROGRAM);
      for (const [index, { text, marks }] of source === "tarball" ? examples.entries() : []) {
        writeFileSync(join(folder, marks.file ?? `example${index}.mts`), text);
      }
      const compilerOptions = {
        ...{ strict: true, module: "nodenext", target: "es2023", types: ["node"] },
        ...{ rewriteRelativeImportExtensions: true, rootDir: ".", outDir: "built" },
      };
      writeFileSync(join(folder, "tsconfig.json"), JSON.stringify({ compilerOptions }));
      await shell`npm pkg set type=module`;
      await shell`npm install --save-dev typescript@6 @types/node@${version}`;
      await shell`npx tsc`;
      expect((await shell`node built/program.mjs`).stdout).toBe("2");
    },
  );
});
