// Compiles the numeric kernels from AssemblyScript to WebAssembly.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { isStale, ROOT, writeBuilt } from "../built-files.mjs";

const SOURCES = "src/learn/assembly";
const FLAGS = [
  ["--optimizeLevel", "3", "--shrinkLevel", "0", "--noAssert"],
  // The kernels allocate nothing: their callers lay out one memory that all threads share.
  ["--runtime", "stub", "--use", "abort=", "--enable", "simd,threads"],
  ["--importMemory", "--sharedMemory", "--initialMemory", "1", "--maximumMemory", "65536"],
].flat();

export default async function buildKernels() {
  const built = join(ROOT, "dist/learn/kernels.wasm");
  const sources = readdirSync(join(ROOT, SOURCES)).map((name) => join(ROOT, SOURCES, name));
  if (!isStale(built, sources)) return;

  const { main } = await import("assemblyscript/asc");
  const { error, stderr } = await main(
    [`${SOURCES}/index.ts`, "--baseDir", ROOT, "--outFile", "kernels.wasm", ...FLAGS],
    { writeFile: (_name, content) => writeBuilt(built, content) },
  );
  if (error) throw new Error(`The kernels do not compile:\n${stderr}`);
}
