/** The command that asks one's own Ollama for the same prompt. */
import { byId, fill } from "../dom.ts";
import { asked, asProblem, coalesced, slowLane } from "../engine/engine.ts";
import { work } from "../state/session.ts";
import { FIELDS } from "../state/work.ts";
import { fadeWhileBehind, whileShown } from "./panel.ts";
import { problemBox } from "./problem.ts";
import { copy } from "./toast.ts";

const MOST_SHOWN = 20_000;

export function setUpCurl(): void {
  const copyButton = byId<HTMLButtonElement>("copy-curl");
  const shows = fadeWhileBehind("curl-command");
  work.onChange(FIELDS, () => (copyButton.disabled = true));
  const draw = coalesced(async (isLatest) => {
    const input = asked();
    const answer = await slowLane.call({ method: "curl", input }, input.work.baseId, isLatest).catch(asProblem);
    const command = answer.problem ? "" : answer.command;
    fill(byId("curl-problem"), answer.problem && problemBox(answer.problem, input.work));
    byId("curl-command").textContent = command.length > MOST_SHOWN ? `${command.slice(0, MOST_SHOWN)}…` : command;
    copyButton.disabled = !command || input.work !== work.value;
    copyButton.onclick = () => void copy(command);
    shows(input.work);
  });
  whileShown("curl", ["settled"], draw);
}
