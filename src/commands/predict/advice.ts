import type { JobSettings } from "../../backend/slurm/settings.ts";
import type { Forecast } from "../../core/forecaster.ts";
import type { JobSpec } from "../../core/job-spec.ts";
import type { JobId } from "../../core/jobs.ts";
import { formatDuration, GIB, HOUR, MIB, MINUTE } from "../../core/units.ts";
import { AMPLE, LIKELY } from "../../forecast/advice.ts";
import type { Limits } from "./result.ts";

/** A request is called too large only on this many attempts, and only by this factor. */
const EVIDENCE_TO_LOWER = 5;
const SLACK_TO_LOWER = 2;
/** A person will keep a request for many jobs, and a run time varies with the machine's load. */
const MEMORY_MARGIN = 1.1;
const TIME_MARGIN = 1.25;

/** Rounds up to a size that a person would type: a step is the largest within a quarter of it. */
function roundUp(size: number, steps: readonly number[]): number {
  const step = steps.findLast((one) => one <= size / 4) ?? steps[0];
  return Math.ceil(size / step) * step;
}

const MEMORY_STEPS = [16 * MIB, 128 * MIB, 512 * MIB, GIB];
const TIME_STEPS = [MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR];

/** What to ask for, where the request is missing, likely too small, or far too large. */
export function advisedLimits(forecast: Forecast, job: JobId, asked: JobSpec["request"]): Limits {
  const mayLower = forecast.evidence(job) >= EVIDENCE_TO_LOWER;
  const advise = (askedSize: number, likelySize: number, ampleSize: number): number | null => {
    const isWrong = askedSize < likelySize || (mayLower && askedSize > SLACK_TO_LOWER * ampleSize);
    return isWrong && ampleSize > 0 ? ampleSize : null;
  };
  // The longest runs matter here, and `above` leaves them to the record of similar jobs.
  const secondsAt = ({ quantile }: { quantile: number }): number =>
    forecast.runSeconds(job, { quantile, above: Number.MIN_VALUE });
  return {
    memoryBytes: advise(
      asked.memoryBytes,
      forecast.memoryBytes(job, LIKELY),
      roundUp(MEMORY_MARGIN * forecast.memoryBytes(job, AMPLE), MEMORY_STEPS),
    ),
    limitSeconds: advise(
      asked.limitSeconds,
      secondsAt(LIKELY),
      roundUp(TIME_MARGIN * secondsAt(AMPLE), TIME_STEPS),
    ),
  };
}

function typedSize(bytes: number): string {
  return bytes % GIB === 0 ? `${bytes / GIB}G` : `${Math.ceil(bytes / MIB)}M`;
}

function slurmTime(seconds: number): string {
  const minutes = String((seconds % HOUR) / MINUTE).padStart(2, "0");
  return `${Math.floor(seconds / HOUR)}:${minutes}:00`;
}

/** The advice in the words of the file that the job came from. */
export function adviceLines({ memoryBytes, limitSeconds }: Limits, spec: JobSpec): string[] {
  const settings = spec.command.slurm as JobSettings | undefined;
  const unit = settings?.memoryUnit ?? { option: "mem", count: spec.request.nodeCount || 1 };
  const lines = settings?.script
    ? [
        memoryBytes && `#SBATCH --${unit.option}=${typedSize(memoryBytes / unit.count)}`,
        limitSeconds && `#SBATCH --time=${slurmTime(limitSeconds)}`,
      ]
    : [
        memoryBytes && `memory: ${typedSize(memoryBytes)}`,
        limitSeconds && `time: ${formatDuration(limitSeconds)}`,
      ];
  return lines.filter((line) => typeof line === "string");
}
