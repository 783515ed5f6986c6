/** Keeps the engine's answers up to date with the work. The views draw what is here. */
import { asked, asProblem, coalesced, quickLane, slowLane } from "./engine/engine.ts";
import type { Calls, Outcome, Trace } from "./engine/protocol.ts";
import { preferences } from "./state/preferences.ts";
import { work } from "./state/session.ts";
import { Store } from "./state/store.ts";
import { FIELDS, type Work } from "./state/work.ts";

/** Slower calls wait for a pause in the typing. */
const SETTLE_MILLISECONDS = 150;
const BUSY_MILLISECONDS = 400;
const NOTHING = {
  kind: "go",
  settings: {},
  info: null,
  prompt: null,
  notes: [],
  trace: null,
} satisfies Partial<Outcome>;

/** An answer, and the work that it is about: its places mean nothing once that text has changed. */
export interface About<T> {
  work: Work;
  answer: T;
}

export const results = new Store({
  outcome: null as About<Outcome> | null,
  /** Always of the prompt in `outcome`. */
  trace: null as Trace | null,
  checked: null as About<Calls["check"]["output"]> | null,
  /** The outcome, once the typing has paused. */
  settled: null as About<Outcome> | null,
  busy: false,
});

/** Whether more calls about this work would only run into the same wall. */
export function isHopeless({ problem }: Outcome): boolean {
  return ["limit", "stopped", "crashed", "unavailable"].includes(problem?.kind ?? "");
}

let settling = 0;

const render = coalesced(async (isLatest) => {
  const input = { ...asked(), tokens: Boolean(preferences.value.tokens) };
  clearTimeout(settling);
  const slow = setTimeout(() => results.update({ busy: true }), BUSY_MILLISECONDS);
  const answer = await quickLane
    .call({ method: "render", input }, input.work.baseId, isLatest)
    .catch((failure) => ({ ...NOTHING, kind: results.value.outcome?.answer.kind ?? "go", ...asProblem(failure) }));
  clearTimeout(slow);
  if (answer.problem?.kind === "stopped" && !isLatest()) return;
  const outcome = { work: input.work, answer };
  results.update({ outcome, trace: answer.trace, busy: results.value.busy && !isLatest() });
  settling = window.setTimeout(() => results.update({ settled: outcome }), SETTLE_MILLISECONDS);
});

const examine = coalesced(async () => {
  const { settled } = results.value;
  if (!settled) return;
  const isCurrent = () => results.value.outcome === settled;
  const input = { ...asked(), work: settled.work };
  const { baseId } = settled.work;
  if (settled.answer.prompt && !settled.answer.trace) {
    const job = { method: "trace", input: { ...input, tokens: Boolean(preferences.value.tokens) } } as const;
    const traced = await slowLane.call(job, baseId, isCurrent).catch(asProblem);
    if (!isCurrent()) return;
    if (!traced.problem) results.update({ trace: traced.trace });
  }
  const { problem } = settled.answer;
  const answer =
    problem && isHopeless(settled.answer)
      ? { problem }
      : await slowLane.call({ method: "check", input }, baseId, isCurrent).catch(asProblem);
  if (isCurrent()) results.update({ checked: { work: settled.work, answer } });
});

export function followWork(): void {
  work.watch(FIELDS, render);
  preferences.onChange(["language", "tokens"], render);
  results.onChange(["settled"], examine);
}
