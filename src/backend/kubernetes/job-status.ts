import type { V1Job } from "@kubernetes/client-node";

/** Whether a list such as `0,3-5` holds an index. */
function holds(list: string | undefined, index: number): boolean {
  return (list?.match(/\d+(-\d+)?/g) ?? []).some((range) => {
    const [first, last = first] = range.split("-").map(Number);
    return first <= index && index <= last;
  });
}

/** What a Job has settled about one of its indexes. No further pod will be made for it. */
export function fateOfIndex(
  job: V1Job | undefined,
  index: number,
): "completed" | "failed" | "timeout" | undefined {
  const { completedIndexes, failedIndexes, conditions = [] } = job?.status ?? {};
  if (holds(completedIndexes, index)) return "completed";
  const failure = conditions.find(
    ({ type, status }) => /^(Failed|FailureTarget)$/.test(type) && status === "True",
  );
  if (failure?.reason === "DeadlineExceeded") return "timeout";
  return failure || holds(failedIndexes, index) ? "failed" : undefined;
}
