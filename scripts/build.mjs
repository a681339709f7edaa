// Builds src/ into dist/, file for file, so that a worker's entry has the same relative path in
// both. Only changed files are built. `--types` adds the declarations that the package ships.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { transformSync } from "esbuild";
import { isStale, ROOT, writeBuilt } from "./built-files.mjs";

const NOT_SHIPPED = /\.(test|suite|fixture|d)\.tsx?$|\.md$|(^|\/)(fixtures|assembly|browser)\//;
const RELATIVE_IMPORT = /(\b(?:from|import)\s*\(?\s*"\.{1,2}\/[^"]*)\.tsx?"/g;

function transpile(path, text) {
  const { code } = transformSync(text, {
    sourcefile: path,
    loader: path.endsWith("x") ? "tsx" : "ts",
    target: "node20",
    jsx: "automatic",
    jsxImportSource: "preact",
    tsconfigRaw: { compilerOptions: { verbatimModuleSyntax: true } },
  });
  return code.replace(RELATIVE_IMPORT, '$1.js"');
}

function buildSources() {
  for (const path of readdirSync(join(ROOT, "src"), { recursive: true })) {
    if (NOT_SHIPPED.test(path) || !/\.\w+$/.test(path)) continue;
    const source = join(ROOT, "src", path);
    const built = join(ROOT, "dist", path.replace(/\.tsx?$/, ".js"));
    if (!isStale(built, [source])) continue;
    const text = readFileSync(source, "utf8");
    writeBuilt(built, /\.tsx?$/.test(path) ? transpile(path, text) : text);
  }
}

/** The tests call this too, since they start the built command and its workers. */
export default async function build() {
  buildSources();
  for (const step of readdirSync(join(ROOT, "scripts/build-steps"))) {
    await (await import(join(ROOT, "scripts/build-steps", step))).default();
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const withTypes = process.argv.includes("--types");
  if (withTypes) rmSync(join(ROOT, "dist"), { recursive: true, force: true });
  await build();
  if (withTypes) {
    const tsc = join(ROOT, "node_modules/typescript/bin/tsc");
    execFileSync(process.execPath, [tsc, "-p", ROOT, "--emitDeclarationOnly", "--noCheck"], {
      stdio: "inherit",
    });
  }
}
