/** One worker, given one call at a time. Python cannot be interrupted, so a call that overruns costs the worker. */
import { findBase } from "../state/bases.ts";
import type { Downloads, Parts } from "./download.ts";
import type { Calls, Method } from "./protocol.ts";
import type { Job, Reply } from "./worker.ts";

export const TIME_LIMIT_SECONDS = 10;
/** After this long, a new worker is likely to answer sooner than the old one. */
const PATIENCE_SECONDS = 2.5;

export class LaneFailure extends Error {
  constructor(
    readonly kind: "unavailable" | "stopped" | "overflow" | "crashed",
    message = "",
  ) {
    super(message);
  }
}

export class Lane {
  #worker: Worker | null = null;
  #baseId = "";
  #queue: Promise<unknown> = Promise.resolve();

  constructor(readonly downloads: Downloads) {}

  /** Runs `job` after those before it. A long one is given up as soon as it is no longer `wanted`. */
  call<M extends Method>(job: Job<M>, baseId: string, wanted = () => true): Promise<Calls[M]["output"]> {
    const answer = this.#queue.then(async () => {
      const worker = this.#worker ?? (await this.#start());
      if (baseId !== this.#baseId) {
        await this.#ask(worker, { method: "attach", input: { base: await findBase(baseId) } });
        this.#baseId = baseId;
      }
      return this.#ask(worker, job, (time) => time > TIME_LIMIT_SECONDS || (time > PATIENCE_SECONDS && !wanted()));
    });
    this.#queue = answer.catch(() => undefined);
    return answer as Promise<Calls[M]["output"]>;
  }

  async #start(): Promise<Worker> {
    try {
      // Unlike one loaded by address, a worker made from a blob is held to the page's content security policy.
      const address = URL.createObjectURL(new Blob([await this.downloads.script], { type: "text/javascript" }));
      const worker = new Worker(address, { type: "module" });
      await this.#ask(worker, this.downloads.parts).finally(() => URL.revokeObjectURL(address));
      this.#baseId = "";
      return (this.#worker = worker);
    } catch (error) {
      throw new LaneFailure("unavailable", (error as Error).message);
    }
  }

  async #ask(worker: Worker, message: Promise<Parts> | Job, overdue?: (seconds: number) => boolean): Promise<unknown> {
    const start = performance.now();
    let watchdog = 0;
    try {
      return await new Promise((resolve, reject) => {
        worker.onmessage = ({ data }: MessageEvent<Reply>) =>
          "crash" in data
            ? reject(new LaneFailure(data.overflow ? "overflow" : "crashed", data.crash))
            : resolve(data.output);
        worker.onerror = (event) => reject(new LaneFailure("crashed", event.message));
        watchdog = window.setInterval(() => {
          if (overdue?.((performance.now() - start) / 1000)) reject(new LaneFailure("stopped"));
        }, 200);
        Promise.resolve(message).then((ready) => worker.postMessage(ready), reject);
      });
    } catch (error) {
      worker.terminate();
      this.#worker = null;
      throw error;
    } finally {
      clearInterval(watchdog);
    }
  }
}
