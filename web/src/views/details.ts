/** What Ollama makes of the model: the template that it picks, how it runs it, and what it then supports. */
import { byId, fill, h, prose } from "../dom.ts";
import type { Info, Prompt } from "../engine/protocol.ts";
import { type Key, labelOf, t } from "../i18n.ts";
import { results } from "../results.ts";
import { whileShown } from "./panel.ts";

type Content = (Node | string)[] | null;

function chips(words: string[] | null): Content {
  return words?.length ? [h("span", "chips", ...words.map((word) => h("code", {}, word)))] : null;
}

function rows(info: Info, prompt: Prompt | null): [Key, Content][] {
  const mode = prompt?.mode ?? info.mode;
  const both = info.hasBothTemplates;
  return [
    [
      "details.uses",
      [
        h("strong", {}, labelOf("selected", info.selected)),
        " ",
        ...(chips(info.renderer ? [info.renderer] : null) ?? []),
      ],
    ],
    ["details.why", prose(info.reason)],
    ["details.switch", info.toSwitch ? prose(info.toSwitch) : null],
    ["details.mode", mode ? prose(labelOf("mode", mode)) : null],
    ["field.endpoint", chips(prompt && [prompt.endpoint])],
    ["details.supports", chips(info.capabilities)],
    ["details.go-supports", both ? chips(info.goCapabilities) : null],
    ["details.chat-supports", both ? chips(info.chatCapabilities) : null],
    ["details.names", chips(info.names)],
    ["details.thinking-tags", chips(info.thinkingTags)],
    ["details.tool-call-tag", chips(info.toolCallTag ? [info.toolCallTag] : null)],
  ];
}

export function setUpDetails(): void {
  whileShown("details", ["outcome"], () => {
    const { info = null, prompt = null } = results.value.outcome?.answer ?? {};
    const entries = (info ? rows(info, prompt) : []).flatMap(([label, content]) =>
      content ? [h("dt", {}, t(label)), h("dd", {}, ...content)] : [],
    );
    fill(byId("details"), info ? h("dl", "facts", ...entries) : h("p", "empty", t("details.none")));
  });
}
