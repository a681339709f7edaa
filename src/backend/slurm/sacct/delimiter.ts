import { randomInt } from "node:crypto";

/** Control characters that are neither blanks nor the start of a terminal's escape. */
const MARKS = [
  ..."\x01\x02\x03\x04\x05\x06\x0e\x0f\x10\x11\x12\x13\x14\x15\x16\x17\x18\x19\x1c\x1d\x1e\x1f",
];

/** A delimiter that nobody can foresee, so that no job's name can pass for another job's row. */
export function freshDelimiter(): string {
  return Array.from({ length: 4 }, () => MARKS[randomInt(MARKS.length)]).join("");
}
