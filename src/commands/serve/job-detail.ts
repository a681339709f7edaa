import { InputError } from "../../core/errors.ts";
import type { JobId } from "../../core/jobs.ts";
import { logTail } from "../status/log-tail.ts";
import type { JobStory, Scene } from "./scene.ts";

export interface JobDetail extends JobStory {
  /** The end of one attempt's output. */
  log?: { attempt: number; path: string; lines: string[] };
}

const LOG_LINES = 200;

export function jobNumbered(scene: Scene, number: number): JobId {
  if (Number.isInteger(number) && scene.isListed(number - 1)) return number - 1;
  throw new InputError(`There is no job ${number}.`);
}

/** The log is that of the attempt with this number, by default the latest. */
export function jobDetail(scene: Scene, number: number, attempt?: number): JobDetail {
  const story = scene.story(jobNumbered(scene, number));
  const shown = story.attempts.find((one) => one.number === attempt) ?? story.attempts.at(-1);
  if (!shown?.logPath) return story;
  const lines = logTail(shown.logPath, LOG_LINES);
  return { ...story, log: { attempt: shown.number, path: shown.logPath, lines } };
}
