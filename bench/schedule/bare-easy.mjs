// A yardstick for the machine: EASY on one pool as a bare loop, with no engine and no checks.
// It prints the mean wait of the workload log that it is given.
import { readFileSync } from "node:fs";

const bytes = readFileSync(process.argv[2]);
let free = Number(/MaxProcs: (\d+)/.exec(bytes.toString("latin1", 0, 1 << 14))[1]);
const columns = Array.from({ length: 18 }, () => new Float64Array(bytes.length >> 5));
const [, submit, , run, , , , cpus, limit] = columns;
let count = 0;
for (let at = 0; at < bytes.length; at = bytes.indexOf(10, at) + 1) {
  if (bytes[at] === 59) continue;
  for (let field = 0; field < 9; field++, at++) {
    let value = 0;
    for (; bytes[at] > 32; at++) value = 10 * value + bytes[at] - 48;
    if (field === 1 || field === 3 || field > 6) columns[field][count] = value;
  }
  count++;
}

const [end, due] = [new Float64Array(count), new Float64Array(count)];
/** The running jobs twice over, latest first: by their real and by their expected ends. */
const [byEnd, byDue, queue] = [[], [], []];
let waitSeconds = 0;

function insert(list, times, job) {
  let at = list.push(job) - 1;
  for (; at > 0 && times[list[at - 1]] < times[job]; at--) list[at] = list[at - 1];
  list[at] = job;
}

function start(job, now) {
  waitSeconds += now - submit[job];
  free -= cpus[job];
  end[job] = now + run[job];
  due[job] = now + limit[job];
  insert(byEnd, end, job);
  insert(byDue, due, job);
}

function backfill(now) {
  let [spare, shadow] = [free - cpus[queue[0]], now];
  for (let at = byDue.length - 1; at >= 0 && (spare < 0 || due[byDue[at]] <= shadow); at--) {
    spare += cpus[byDue[at]];
    shadow = due[byDue[at]];
  }
  for (let at = 1; at < queue.length && free > 0; at++) {
    const job = queue[at];
    const isLong = now + limit[job] > shadow;
    if (cpus[job] > free || (isLong && cpus[job] > spare)) continue;
    if (isLong) spare -= cpus[job];
    start(queue.splice(at--, 1)[0], now);
  }
}

function play() {
  for (let next = 0; next < count || queue.length > 0; ) {
    const firstEnd = byEnd.length > 0 ? end[byEnd[byEnd.length - 1]] : Infinity;
    const now = Math.min(next < count ? submit[next] : Infinity, firstEnd);
    while (byEnd.length > 0 && end[byEnd[byEnd.length - 1]] <= now) {
      const job = byEnd.pop();
      free += cpus[job];
      byDue.splice(byDue.indexOf(job), 1);
    }
    while (next < count && submit[next] <= now) queue.push(next++);
    while (queue.length > 0 && cpus[queue[0]] <= free) start(queue.shift(), now);
    if (queue.length > 1 && free > 0) backfill(now);
  }
}

play();
console.log(waitSeconds / count);
