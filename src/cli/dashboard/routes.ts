import { open } from "node:fs/promises";
import { Readable } from "node:stream";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { z } from "zod";
import {
  jobDetail,
  listJobs,
  overviewOf,
  type Scene,
  steerScene,
} from "../../commands/serve/index.ts";
import { InputError } from "../../commands/vocabulary.ts";

const LONGEST_ORDER_BYTES = 16_384;
/** A run shares its thread with its dashboard, which may take one part in this many of it. */
const TIME_PARTS = 10;

const count = z.coerce.number().int().nonnegative();
const jobQuery = z.object({ text: z.string(), state: z.string(), failure: z.string() }).partial();
const order = z.strictObject({
  scene: z.string(),
  action: z.enum(["cancel", "retry", "pause", "resume"]),
  job: z.number().optional(),
  query: jobQuery.strict().optional(),
});

function parsed<Shape extends z.ZodType>(shape: Shape, given: unknown): z.output<Shape> {
  const { data, error } = shape.safeParse(given);
  if (error) throw new InputError(z.prettifyError(error));
  return data;
}

/** What the page asks for. `isClosing` says that the server is about to end. */
export function routes(sceneNow: () => Scene, isClosing: () => boolean): Hono {
  let kept = { question: "", answer: "", until: 0 };
  const detailFor = (context: Context): ReturnType<typeof jobDetail> => {
    const number = parsed(count, context.req.param("number"));
    return jobDetail(sceneNow(), number, parsed(count.optional(), context.req.query("attempt")));
  };
  return new Hono()
    .get("/overview", (context) => {
      const seconds = parsed(count.optional(), context.req.query("seconds"));
      const [question, began] = [`${seconds} ${isClosing()}`, performance.now()];
      if (question !== kept.question || began > kept.until) {
        const answer = JSON.stringify({ ...overviewOf(sceneNow(), seconds), isLast: isClosing() });
        kept = { question, answer, until: began + (performance.now() - began) * TIME_PARTS };
      }
      return context.body(kept.answer, 200, { "Content-Type": "application/json" });
    })
    .get("/jobs", (context) => {
      const query = parsed(jobQuery.extend({ offset: count.default(0) }), context.req.query());
      return context.json(listJobs(sceneNow(), query, query.offset));
    })
    .get("/jobs/:number", (context) => context.json(detailFor(context)))
    .get("/jobs/:number/log", async (context) => {
      const file = await open(detailFor(context).log?.path ?? "").catch(() => undefined);
      if (file === undefined) return context.text("That attempt has no log.", 404);
      const bytes = Readable.toWeb(file.createReadStream()) as ReadableStream;
      return context.body(bytes, 200, { "Content-Type": "text/plain; charset=utf-8" });
    })
    .post("/steer", bodyLimit({ maxSize: LONGEST_ORDER_BYTES }), async (context) => {
      const asked = parsed(order, await context.req.json().catch(() => undefined));
      if (isClosing()) throw new InputError("This dashboard is closing. Nothing was done.");
      const jobCount = await steerScene(sceneNow(), asked);
      kept.until = 0;
      return context.json({ jobCount });
    });
}
