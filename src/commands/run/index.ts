export type { RunHooks } from "./controller.ts";
export type { Notice } from "./notices.ts";
export type { RunOptions } from "./options.ts";
export { defaultBackend } from "./prepare.ts";
export { run } from "./run.ts";
