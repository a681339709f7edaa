import type { Input } from "../input/input.ts";
import type { FormatName, ReadOptions } from "../options.ts";

export function recognise(_input: Input, _options: ReadOptions): FormatName {
  return "table";
}
