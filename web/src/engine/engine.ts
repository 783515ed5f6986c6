/** Two workers: one that answers each keystroke, and one for the slower calls, so that those never hold it up. */
import { language, t } from "../i18n.ts";
import { work } from "../state/session.ts";
import { Store } from "../state/store.ts";
import { download } from "./download.ts";
import { Lane, LaneFailure, TIME_LIMIT_SECONDS } from "./lane.ts";
import type { Asked, Problem } from "./protocol.ts";

const HEAD_START_MILLISECONDS = 300;

export const loading = new Store({ share: 0 });

const downloads = download((share) => loading.update({ share: Math.floor(share * 50) / 50 }));
// A failure is reported by the first call, which may come later.
const arrived = Promise.allSettled([downloads.script, downloads.parts]);
export const quickLane = new Lane(downloads);
export const slowLane = new Lane(downloads);

/** Building the editors would hold up the download, so on a quick connection the engine gets going first. */
export function headStart(): Promise<unknown> {
  const patience = new Promise((resolve) => setTimeout(resolve, HEAD_START_MILLISECONDS));
  return Promise.race([arrived, patience]).then(() => new Promise((resolve) => setTimeout(resolve)));
}

export function asked(): Asked {
  return { work: work.value, language: language() };
}

/** A worker's failure, in the shape of the library's own errors. */
export function asProblem(failure: unknown): { problem: Problem } {
  if (!(failure instanceof LaneFailure)) throw failure;
  const { kind } = failure;
  if (kind === "overflow")
    return { problem: { kind: "limit", status: null, message: t("failure.overflow"), hint: null, place: null } };
  const message = kind === "stopped" ? t("failure.stopped", { seconds: TIME_LIMIT_SECONDS }) : failure.message;
  return { problem: { kind, status: null, message, hint: t(`failure.${kind}.hint`), place: null } };
}

/** Runs `task` on request, one run at a time; requests that come during a run make one more run after it. */
export function coalesced(task: (isLatest: () => boolean) => Promise<void>): () => void {
  let requests = 0;
  let running = false;
  async function drain(): Promise<void> {
    running = true;
    try {
      for (let served = 0; served !== requests;) {
        const mine = (served = requests);
        await task(() => mine === requests);
      }
    } finally {
      running = false;
    }
  }
  return () => {
    requests++;
    if (!running) void drain();
  };
}
