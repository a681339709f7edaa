import type { RemedyPolicy } from "../core/policies.ts";

/** Does nothing. In a replay, the retries that the history records happen as they did. */
export const none: RemedyPolicy = () => ({});
