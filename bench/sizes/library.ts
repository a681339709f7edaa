// Makes one call of the library, and prints what the call alone took. Arguments: its name, a size.
import { COMMAND_CALLS, ESTIMATOR_CALLS, HISTORY_CALLS } from "./calls.ts";

const [name, size] = process.argv.slice(2);
const call = await { ...COMMAND_CALLS, ...HISTORY_CALLS, ...ESTIMATOR_CALLS }[name](Number(size));
const [began, beganCpu] = [performance.now(), process.cpuUsage()];
await call();
const { user, system } = process.cpuUsage(beganCpu);
const wallSeconds = (performance.now() - began) / 1000;
console.log(JSON.stringify({ wallSeconds, cpuSeconds: (user + system) / 1e6 }));
