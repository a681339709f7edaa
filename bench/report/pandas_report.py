"""The sums and findings of `forestall report` for one sacct dump, in vectorised pandas.

It reads with the pyarrow engine, which is pandas' fastest and uses every core, and parses each
distinct duration and size once. It knows this dump's layout, and checks nothing.
"""

import json
import sys

import numpy as np
import pandas as pd

OUTCOMES = {
    "COMPLETED": "completed",
    "FAILED": "failed",
    "OUT_OF_MEMORY": "out-of-memory",
    "TIMEOUT": "timeout",
    "NODE_FAIL": "node-failure",
    "CANCELLED": "cancelled",
}
HOURS = ["cpuHours", "gpuHours", "memoryGibHours"]
WORKLOAD = ["User", "JobName"]


def each_distinct(column, parse):
    codes, texts = pd.factorize(column)
    return pd.Series(np.asarray(parse(pd.Series(texts)))[codes], index=column.index)


def seconds(texts):
    parts = texts.astype(str).str.extract(r"(?:(\d+)-)?(\d+):(\d+):(\d+)").astype(float).fillna(0)
    return parts.to_numpy() @ [86400, 3600, 60, 1]


def gib(texts):
    return texts.str[:-1].astype(float) * texts.str[-1].map({"K": 2**-20, "M": 2**-10, "G": 1})


def read_jobs(path):
    rows = pd.read_csv(path, sep="|", engine="pyarrow", dtype_backend="pyarrow")
    is_step = rows.JobID.str.contains(".", regex=False).to_numpy(bool)
    job_of_step = (~is_step).cumsum()[is_step] - 1
    steps = rows.loc[is_step, ["State", "MaxRSS"]]
    jobs = rows[~is_step].reset_index(drop=True)
    del rows

    jobs["peak"] = gib(steps.MaxRSS).astype(float).groupby(job_of_step).max()
    step_failed = steps.State.isin(["FAILED", "OUT_OF_MEMORY"]).groupby(job_of_step).any()
    jobs["outcome"] = each_distinct(jobs.State, lambda s: s.str.split().map(lambda w: OUTCOMES[w[0]]))
    jobs["hidden"] = (jobs.outcome == "completed") & step_failed
    jobs["hours"] = each_distinct(jobs.Elapsed, seconds) / 3600
    jobs["limit"] = each_distinct(jobs.Timelimit, seconds) / 3600
    jobs["busy"] = each_distinct(jobs.TotalCPU, seconds) / 3600
    jobs["memory"] = each_distinct(jobs.ReqMem, gib).astype(float)
    jobs["cpus"] = jobs.NCPUS.astype(float)
    gpus = each_distinct(jobs.AllocTRES, lambda s: s.astype(str).str.extract(r"gpu=(\d+)")[0])
    jobs["cpuHours"] = jobs.hours * jobs.cpus
    jobs["gpuHours"] = jobs.hours * gpus.astype(float).fillna(0)
    jobs["memoryGibHours"] = jobs.hours * jobs.memory
    jobs["size"] = np.ceil(np.log2(jobs.cpus) / 2)
    jobs["week"] = jobs.Start.astype("datetime64[s]").dt.floor("7D")
    jobs["workload"] = jobs.groupby(WORKLOAD).ngroup()
    return jobs


def breakdown(jobs, column):
    sums = jobs.groupby([column, "outcome"])[HOURS].sum().unstack(fill_value=0)
    lost = sums.cpuHours.drop(columns="completed").sum(axis=1)
    return sums.loc[lost.nlargest(100 if column == "week" else 10).index].to_numpy().tolist()


def usage(done, requested, used):
    unused = (requested - used).groupby(done.workload).sum().nlargest(10)
    histogram = np.bincount(np.minimum(10, used / requested * 10).astype(int))
    return [requested.sum(), used.sum(), histogram.tolist(), unused.tolist()]


def resubmissions(jobs):
    own = jobs.outcome.isin(["completed", "failed", "out-of-memory", "timeout"])
    runs = jobs.loc[own, ["workload", "outcome", "Submit", "End", "cpuHours"]]
    runs = runs.sort_values("workload", kind="stable")
    runs["chain"] = (runs.workload.diff().ne(0) | runs.outcome.ne(runs.outcome.shift())).cumsum()
    runs = runs[runs.outcome != "completed"]
    return runs[runs.Submit >= runs.groupby("chain").End.transform("min")]


def suspect_nodes(jobs):
    ran = jobs.loc[jobs.outcome != "cancelled", ["workload", "outcome", "NodeList"]]
    ran["fault"] = ran.outcome.isin(["failed", "node-failure"])
    ran["chance"] = ran.groupby("workload").fault.transform("mean")
    ran["variance"] = ran.chance * (1 - ran.chance)
    nodes = ran.groupby("NodeList")[["fault", "chance", "variance"]].sum()
    return nodes.index[nodes.fault - nodes.chance > 5 * nodes.variance**0.5].tolist()


def changes(jobs, done, repeats):
    lost = jobs[jobs.outcome != "completed"].groupby(["workload", "outcome"]).cpuHours.sum()
    busiest = (done.busy / done.hours).groupby(done.workload).transform("max")
    idle = ((done.cpus - np.ceil(1.2 * busiest)).clip(lower=0) * done.hours).groupby(done.workload)
    peak = done.groupby("workload").peak.transform("max")
    spare = ((done.memory - 1.2 * peak).clip(lower=0) * done.hours).groupby(done.workload)
    kinds = [lost, idle.sum(), spare.sum(), repeats.groupby("workload").cpuHours.sum()]
    return [kind.nlargest(5).tolist() for kind in kinds]


def main(path):
    jobs = read_jobs(path)
    done = jobs.loc[
        jobs.outcome == "completed",
        ["workload", "hours", "limit", "busy", "memory", "peak", "cpus", *HOURS],
    ]
    repeats = resubmissions(jobs)
    dimensions = ["User", "Account", "JobName", "Partition", "size", "week"]
    report = {
        "byOutcome": jobs.groupby("outcome")[HOURS].sum().to_dict("index"),
        "by": {column: breakdown(jobs, column) for column in dimensions},
        "memory": usage(done, done.memoryGibHours, done.peak * done.hours),
        "time": usage(done, done.limit, done.hours),
        "cpu": usage(done, done.cpuHours, done.busy),
        "chains": repeats.groupby("chain").cpuHours.sum().nlargest(10).tolist(),
        "hidden": int(jobs.hidden.sum()),
        "suspects": suspect_nodes(jobs),
        "changes": changes(jobs, done, repeats),
    }
    print(json.dumps(report))


main(sys.argv[1])
