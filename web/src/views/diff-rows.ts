/** Lays two prompts out in rows that line up, with long stretches of the same text folded away. */
export interface Row {
  sides: [Part[], Part[]];
  changed: boolean;
}
export interface Part {
  text: string;
  changed: boolean;
}

const CONTEXT_ROWS = 3;

export function toRows(segments: [string, string][]): Row[] {
  const rows: Row[] = [];
  let open: Row | null = null;
  const endsLine = (parts: Part[]) => parts.at(-1)?.text.endsWith("\n") ?? true;
  for (const pair of segments) {
    const changed = pair[0] !== pair[1];
    for (const texts of changed ? [pair] : pair[0].split(/(?<=\n)/).map((line) => [line, line])) {
      if (!open) rows.push((open = { sides: [[], []], changed: false }));
      open.changed ||= changed;
      open.sides.forEach((parts, side) => texts[side] && parts.push({ text: texts[side], changed }));
      if (open.sides.every(endsLine)) open = null;
    }
  }
  return rows;
}

/** The rows near a change, with the number of rows left out standing in for each stretch between. */
export function fold(rows: Row[]): (Row | number)[] {
  const folded: (Row | number)[] = [];
  rows.forEach((row, index) => {
    const last = folded.at(-1);
    if (rows.slice(Math.max(0, index - CONTEXT_ROWS), index + CONTEXT_ROWS + 1).some(({ changed }) => changed))
      folded.push(row);
    else if (typeof last === "number") folded[folded.length - 1] = last + 1;
    else folded.push(1);
  });
  return folded;
}
