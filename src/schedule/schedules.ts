import type { SchedulePolicy } from "../core/policies.ts";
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

export const DEFAULT_SCHEDULE: string = "easy";

export const SCHEDULES: Readonly<Record<string, SchedulePolicy>> = {
  fcfs,
  easy,
  "easy-sjbf": easyShortestFirst,
  sjf: shortestFirst,
  tetris,
  random: byLot,
  afcfs: adaptiveFcfs,
  ljfs: widestFirst,
};
