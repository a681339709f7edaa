import { test } from "vitest";
import { sharedPath } from "../shared.ts";
import { followPage } from "./follow.ts";
import { pagesFor } from "./pages.ts";

test.each(pagesFor("traces"))("$path works as written, on the public traces", (page) =>
  followPage(page, { suite: "traces", env: { SHARED: sharedPath(".") } }),
);
