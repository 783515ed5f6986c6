/** Ranges of an editor that are drawn with a class, and follow edits until they are set again. */
import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";
import type { Range } from "../engine/protocol.ts";

function markSet(className: string) {
  const set = StateEffect.define<Range[]>();
  const mark = Decoration.mark({ class: className });
  const field = StateField.define({
    create: () => Decoration.none,
    update(marks, { effects, changes, newDoc }) {
      const ranges = effects.find((effect) => effect.is(set))?.value;
      if (!ranges) return marks.map(changes);
      const drawable = ranges.filter(([start, end]) => start < end && end <= newDoc.length);
      return Decoration.set(
        drawable.map((range) => mark.range(...range)),
        true,
      );
    },
    provide: (self) => EditorView.decorations.from(self),
  });
  return { field, set };
}

export const MARKS = { lit: markSet("lit"), around: markSet("lit-around"), dropped: markSet("dropped") };
