import { InputError } from "../../core/errors.ts";
import type { JobId } from "../../core/jobs.ts";
import { closestName } from "../../core/suggest.ts";
import type { Ledger } from "./ledger.ts";

/** Whether `text` is the pattern's parts in order, with anything in place of each `*`. */
function matches(pattern: readonly string[], text: string): boolean {
  let from = pattern[0].length;
  for (const part of pattern.slice(1, -1)) {
    from = text.indexOf(part, from);
    if (from < 0) return false;
    from += part.length;
  }
  const last = pattern[pattern.length - 1];
  return text.startsWith(pattern[0]) && text.endsWith(last) && from <= text.length - last.length;
}

/** The jobs that a word names: one job, a job's number, a whole sweep, or a pattern with `*`. */
export function matchJobs(ledger: Ledger, word: string): JobId[] {
  const { specs } = ledger;
  const pattern = word.split("*");
  const ways: ((job: JobId) => boolean)[] = [
    (job) => ledger.nameOf(job) === word,
    (job) => specs[job].key === word,
    (job) => String(job + 1) === word,
    (job) => specs[job].request.name === word,
    (job) => pattern.length > 1 && matches(pattern, specs[job].key),
  ];
  const jobs = ledger.listedJobs();
  for (const way of ways) {
    const found = jobs.filter(way);
    if (found.length > 0) return found;
  }
  return [];
}

export function noSuchJob(ledger: Ledger, word: string): InputError {
  const names = new Set(
    ledger.specs.slice(0, 5000).flatMap(({ key, request }) => [request.name ?? key, key]),
  );
  const closest = closestName(word, names);
  const hint =
    closest === undefined ? "`forestall status --jobs` lists them." : `Did you mean "${closest}"?`;
  return new InputError(`No job is called "${word}". ${hint}`);
}

/** Words as `matchJobs` takes them, or jobs' numbers, which no name can be mistaken for. */
export type JobNames = readonly (string | number)[];

export function findJobs(ledger: Ledger, names: JobNames): JobId[] {
  const isListed = (job: JobId): boolean => job in ledger.specs && !ledger.withdrawn.has(job);
  const found = names.flatMap((name) => {
    const jobs = typeof name === "number" ? [name - 1].filter(isListed) : matchJobs(ledger, name);
    if (jobs.length === 0) throw noSuchJob(ledger, String(name));
    return jobs;
  });
  return [...new Set(found)];
}
