import { snapshot } from "../../commands/serve/index.ts";
import type { BatchChoice } from "../../commands/status/index.ts";
import { stillPage } from "../../view/dashboard/page.tsx";

/** The page that `--html` writes of a batch. */
export const snapshotPage = (choice: BatchChoice): string => stillPage(snapshot(choice));
