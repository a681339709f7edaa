import { expect, test } from "vitest";
import { Sign } from "../core/attempts.ts";
import { diagnoseFailure } from "./error-text.ts";

const diagnose = (tail: string) => diagnoseFailure(tail, {});

test.each([
  'Traceback (most recent call last):\n  File "a.py", line 1, in <module>\nMemoryError\n',
  "numpy._core._exceptions._ArrayMemoryError: Unable to allocate 7.28 TiB for an array",
  'Exception in thread "main" java.lang.OutOfMemoryError: Java heap space\n\tat A.main(A.java:3)',
  "terminate called after throwing an instance of 'std::bad_alloc'\n  what():  std::bad_alloc",
  "Error: cannot allocate vector of size 74.5 Gb\nExecution halted",
  "FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory\n 1: 0xb8",
])("a runtime's own memory error counts as one: %j", (tail) => {
  expect(diagnose(tail).outcome).toBe("out-of-memory");
});

test.each([
  "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 20.00 MiB",
  "cupy.cuda.memory.OutOfMemoryError: Out of memory allocating 8,000 bytes",
  "XlaRuntimeError: RESOURCE_EXHAUSTED: Out of memory while trying to allocate 4 bytes",
])("GPU memory is told apart: %j", (tail) => {
  expect(diagnose(tail)).toMatchObject({ outcome: "failed", signs: Sign.gpuMemory });
});

test.each([
  "MemoryError\nretrying with less\nValueError: bad input",
  "java.lang.OutOfMemoryError: unable to create native thread",
  "    except MemoryError:\nNameError: name 'x' is not defined",
  "",
])("and so is what only looks like it: %j", (tail) => {
  const { outcome, signs } = diagnose(tail);
  expect([outcome, signs]).toEqual(["failed", undefined]);
});

test("siblings that fail alike share a digest, and others do not", () => {
  const digest = (sample: string, words: string) =>
    diagnoseFailure(`${sample}: ${words} in /data/${sample}.txt`, { sample }).errorDigest;
  expect(digest("liver", "no header at line 3")).toBe(digest("lung", "no header at line 71"));
  expect(digest("liver", "no header at line 3")).not.toBe(digest("liver", "checksum differs"));
});
