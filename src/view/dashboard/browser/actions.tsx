import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Overview, SteerOrder } from "../../../commands/serve/index.ts";
import { counted } from "../../terminal.ts";
import { steer } from "./api.ts";

export interface Offer {
  label: string;
  order: Omit<SteerOrder, "scene">;
  /** Asked first, where the order cannot be taken back. */
  question?: string;
}

function resultWords(action: SteerOrder["action"], jobCount: number, isRunning: boolean): string {
  const jobs = counted(jobCount, "job");
  if (action === "cancel") return `Cancelled ${jobs}.`;
  if (action !== "retry") return "";
  return isRunning ? `Retrying ${jobs}.` : `Marked ${jobs} for the next forestall run.`;
}

/** Buttons that steer, and what came of the last one pressed. */
export function Actions(props: {
  overview: Overview;
  offers: (Offer | false)[];
  isOutdated?: boolean;
}): VNode | null {
  const { scene, canSteer, isRunning } = props.overview;
  const [result, setResult] = useState("");
  const [isBusy, setBusy] = useState(false);
  const take = async ({ order, question }: Offer): Promise<void> => {
    if (question !== undefined && !confirm(question)) return;
    setBusy(true);
    setResult(
      await steer({ ...order, scene }).then(
        (jobCount) => resultWords(order.action, jobCount, isRunning),
        (error: Error) => error.message,
      ),
    );
    setBusy(false);
  };
  if (!canSteer) return null;
  return (
    <div class="bar-of-tools">
      {props.offers
        .filter((offer) => offer !== false)
        .map((offer) => (
          <button
            key={offer.order.action}
            type="button"
            disabled={isBusy || props.isOutdated}
            onClick={() => take(offer)}
          >
            {offer.label}
          </button>
        ))}
      <output class="small">{result}</output>
    </div>
  );
}
