import type { SchedulePolicy } from "../core/policies.ts";
import { conservative } from "./conservative.ts";
import { dcba } from "./dcba.ts";
import { fairshare } from "./fairshare.ts";
import { forecast } from "./forecast/forecast.ts";
import {
  adaptiveFcfs,
  byLot,
  easy,
  easyShortestFirst,
  fcfs,
  shortestFirst,
  tetris,
  widestFirst,
} from "./orderings.ts";
import { priority } from "./priority.ts";

export const DEFAULT_SCHEDULE: string = "forecast";

export const SCHEDULES: Readonly<Record<string, SchedulePolicy>> = {
  forecast,
  fcfs,
  easy,
  "easy-sjbf": easyShortestFirst,
  conservative,
  fairshare,
  sjf: shortestFirst,
  tetris,
  random: byLot,
  afcfs: adaptiveFcfs,
  ljfs: widestFirst,
  dcba,
  priority,
};
