import type { RemedyPolicy } from "../core/policies.ts";
import { none } from "./none.ts";

export const REMEDIES: Readonly<Record<string, RemedyPolicy>> = { adaptive: none, none };
