export type { RetryChoice } from "./requests.ts";
export { add, cancel, pause, retry, type Steered } from "./steer.ts";
