// Searches for better constants for the `forecast` schedule, starting from those that it has.
// Arguments: `odds` for those of the run-time forecasts, or else the number of rounds (25).
import { ODDS_SETTINGS } from "../dist/forecast/run-time-odds.js";
import { CONSTANTS } from "../dist/schedule/forecast/constants.js";
import { tuneConstants } from "./schedule/tune-constants.ts";
import { tuneOdds } from "./schedule/tune-odds.ts";
import { tuningLogs } from "./schedule/tuning-logs.ts";

const [rounds = "25"] = process.argv.slice(2);
const logs = await tuningLogs();
console.log(
  rounds === "odds"
    ? tuneOdds(logs, ODDS_SETTINGS)
    : tuneConstants(logs, CONSTANTS, Number(rounds)),
);
