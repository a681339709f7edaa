import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { crc32 } from "node:zlib";
import { Sign } from "../core/attempts.ts";
import type { Ended } from "../core/events.ts";
import { KIB } from "../core/units.ts";

/** Long enough for the stack trace that follows a Java error. */
const TAIL_BYTES = 32 * KIB;
const LINE_LENGTH = 400;

const GPU_MEMORY = new RegExp(
  [
    "(CUDA|HIP|MPS backend|XPU)( error:)? out of memory",
    "(CUDA|HIP)_ERROR_OUT_OF_MEMORY|(cuda|hip)Error(MemoryAllocation|OutOfMemory)",
    "CU(BLAS|DNN)_STATUS_ALLOC_FAILED|(torch|cupy)\\.[\\w.]*OutOfMemoryError",
    "OOM when allocating.*GPU|RESOURCE_EXHAUSTED: Out of memory",
  ].join("|"),
);
const HOST_MEMORY = new RegExp(
  [
    "^(?!java\\.)(\\[\\w+\\]: )?([\\w.]+\\.\\w*)?MemoryError(:|$)",
    // Java also calls it running out of memory when it may start no more threads.
    "java\\.lang\\.OutOfMemoryError(?!: unable to create)",
    "insufficient memory for the Java Runtime|JavaScript heap out of memory",
    "std::bad_alloc|cannot allocate vector of size|DefaultCPUAllocator: (can't|not enough)",
    "^memory allocation of \\d+ bytes failed|^fatal error: runtime: out of memory",
  ].join("|"),
);
/** The line with which a runtime names the exception that ended it. */
const EXCEPTION = /^(Exception in thread ".*" |Caused by: )?[\w.$]*(Error|Exception)(:|$)/;

export type Diagnosis = Pick<Ended, "outcome" | "signs" | "errorDigest" | "detail">;

/**
 * What a failed attempt's last output says of its cause. Only the last error counts, since a
 * program may survive an earlier one. The job's own `variables` are left out of the digest, so
 * that siblings that fail alike get the same one. A job that fails after its warning signal has
 * run out of time.
 */
export function diagnoseFailure(
  tail: string,
  variables: Readonly<Record<string, string>>,
  wasWarned: boolean = false,
): Diagnosis {
  const diagnosis = diagnoseText(tail, variables);
  if (!wasWarned || diagnosis.detail !== undefined) return diagnosis;
  return { outcome: "timeout", detail: "it ended on its warning signal" };
}

function diagnoseText(tail: string, variables: Readonly<Record<string, string>>): Diagnosis {
  const lines = tail.split(/[\r\n]+/).map((line) => line.slice(0, LINE_LENGTH).trim());
  const namesError = (line: string): boolean =>
    EXCEPTION.test(line) || HOST_MEMORY.test(line) || GPU_MEMORY.test(line);
  const line = lines.findLast(namesError) ?? lines.findLast((one) => one !== "");
  if (line === undefined) return { outcome: "failed" };

  const errorDigest = digestOf(line, variables);
  if (GPU_MEMORY.test(line)) {
    return { outcome: "failed", signs: Sign.gpuMemory, errorDigest, detail: "out of GPU memory" };
  }
  if (HOST_MEMORY.test(line)) {
    return { outcome: "out-of-memory", errorDigest, detail: "it reported a memory error" };
  }
  return { outcome: "failed", errorDigest };
}

function digestOf(line: string, variables: Readonly<Record<string, string>>): number {
  const own = new Set(Object.values(variables).flatMap((value) => value.split(/[^\p{L}\d]+/u)));
  const shape = line
    .replace(/'[^']*'|"[^"]*"|\S*\/\S*/g, " _ ")
    .replace(/[\p{L}\d]+/gu, (word) => (own.has(word) || /\d/.test(word) ? "_" : word))
    .replace(/_[^\p{L}]*/gu, "_");
  return crc32(shape) | 0 || 1;
}

/** The end of an attempt's log, or nothing if someone has removed it. */
export function readLogTail(path: string, bytes: number = TAIL_BYTES): string {
  let file: number;
  try {
    file = openSync(path, "r");
  } catch {
    return "";
  }
  try {
    const { size } = fstatSync(file);
    const tail = Buffer.allocUnsafe(Math.min(size, bytes));
    return tail.toString("utf8", 0, readSync(file, tail, 0, tail.length, size - tail.length));
  } finally {
    closeSync(file);
  }
}
