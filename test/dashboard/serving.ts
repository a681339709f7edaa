import { onTestFinished } from "vitest";
import { startForestall, until } from "../cli.ts";

/** The address that a command printed, once it has. */
export async function addressFrom({ soFar }: ReturnType<typeof startForestall>): Promise<URL> {
  const found = () => /(http:\/\/\S+)\n/.exec(soFar.stdout + soFar.stderr)?.[1];
  await until("the dashboard's address is printed", found);
  return new URL(found() as string);
}

export async function serveIn(folder: string, ...flags: string[]) {
  const started = startForestall(["serve", ...flags], { cwd: folder });
  onTestFinished(async () => {
    started.child.kill("SIGKILL");
    await started.ended;
  });
  return { ...started, url: await addressFrom(started) };
}
