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

/** The jobs that each word names: one job, a job's number, a whole sweep, or a pattern with `*`. */
export function matchJobs(ledger: Ledger, words: readonly string[]): Map<string, JobId[]> {
  const { specs } = ledger;
  const jobs = ledger.listedJobs();
  const found = new Map(words.map((word) => [word, [] as JobId[]]));
  const unmatched = (): [string, JobId[]][] => [...found].filter(([, own]) => own.length === 0);
  const namings: ((job: JobId) => string | undefined)[] = [
    (job) => ledger.nameOf(job),
    (job) => specs[job].key,
    (job) => String(job + 1),
    (job) => specs[job].request.name,
  ];
  for (const nameOf of namings) {
    const wanted = new Map<string | undefined, JobId[]>(unmatched());
    if (wanted.size > 0) for (const job of jobs) wanted.get(nameOf(job))?.push(job);
  }
  for (const [word] of unmatched().filter(([word]) => word.includes("*"))) {
    const pattern = word.split("*");
    found.set(
      word,
      jobs.filter((job) => matches(pattern, specs[job].key)),
    );
  }
  return found;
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

/** For each name, the jobs that it stands for. It must stand for some. */
export function findEach(ledger: Ledger, names: JobNames): JobId[][] {
  const isListed = (job: JobId): boolean => job in ledger.specs && !ledger.withdrawn.has(job);
  const byWord = matchJobs(
    ledger,
    names.filter((name) => typeof name === "string"),
  );
  return names.map((name) => {
    const jobs = typeof name === "number" ? [name - 1].filter(isListed) : byWord.get(name);
    if (!jobs?.length) throw noSuchJob(ledger, String(name));
    return jobs;
  });
}
