import { expect, test } from "vitest";
import { sharedPath } from "../../../test/shared.ts";
import { replay } from "../../commands/replay/index.ts";

test("forecast cuts EASY's slowdown 2.5 times on KTH and CTC, and starves nobody", async () => {
  let gain = 1;
  for (const [log, published] of [
    ["KTH-SP2", 51.4],
    ["CTC-SP2", 20.5],
  ] as const) {
    const history = [sharedPath(`schedules/${log}.swf.gz`)];
    const [easy, forecast] = (await replay({ history, schedules: ["easy", "forecast"] })).policies;
    expect(forecast.meanBoundedSlowdown).toBeLessThan(published);
    expect(forecast.meanWaitSeconds).toBeLessThan(easy.meanWaitSeconds);
    expect(forecast.longestWaitSeconds).toBeLessThan(1.5 * easy.longestWaitSeconds);
    gain *= Math.sqrt(easy.meanBoundedSlowdown / forecast.meanBoundedSlowdown);
  }
  expect(gain).toBeGreaterThan(2.5);
});
