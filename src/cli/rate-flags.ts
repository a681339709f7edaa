import type { Command } from "commander";
import { numberFlag } from "./flags.ts";

/** The flags have the names of the fields of `Rates`. */
export function addRateFlags(command: Command): Command {
  return command
    .option("--cpu-price <price>", "the price of a CPU hour, in any currency", numberFlag(0))
    .option("--gpu-price <price>", "the price of a GPU hour", numberFlag(0))
    .option("--cpu-watts <watts>", "the power that one CPU draws", numberFlag(0))
    .option("--gpu-watts <watts>", "the power that one GPU draws", numberFlag(0));
}
