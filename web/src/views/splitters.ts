/** The bars between panes. Each keeps, as a preference, the percentage that the pane before it takes. */
import { type Preference, preferences } from "../state/preferences.ts";

const [LEAST, MOST, STEP] = [15, 85, 3];

function setUp(bar: HTMLElement, container: HTMLElement): void {
  const name = bar.dataset.splits as Preference;
  const initial = bar.ariaValueNow ?? "";
  const move = (share: number) =>
    preferences.update({ [name]: `${Math.round(Math.min(MOST, Math.max(LEAST, share)))}` });

  preferences.watch([name], (values) => {
    bar.ariaValueNow = values[name] || initial;
    container.style.setProperty("--split", `${bar.ariaValueNow}%`);
  });
  bar.onpointerdown = (event) => {
    event.preventDefault();
    bar.setPointerCapture(event.pointerId);
  };
  bar.onpointermove = ({ pointerId, clientX, clientY }) => {
    if (!bar.hasPointerCapture(pointerId)) return;
    const { left, top, width, height } = container.getBoundingClientRect();
    move(100 * (bar.ariaOrientation === "vertical" ? (clientX - left) / width : (clientY - top) / height));
  };
  bar.ondblclick = () => preferences.update({ [name]: "" });
  bar.onkeydown = ({ key }) => {
    const direction = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[key];
    if (direction) move(Number(bar.ariaValueNow) + direction * STEP);
  };
}

export function setUpSplitters(): void {
  for (const bar of document.querySelectorAll<HTMLElement>("[data-splits]")) setUp(bar, bar.parentElement ?? bar);
}
