/** Web storage, which a browser may forbid or fill up: the page then goes on without it. */
type Area = "localStorage" | "sessionStorage";

export function read(area: Area, key: string): string | null {
  try {
    return window[area].getItem(`promptglass.${key}`);
  } catch {
    return null;
  }
}

/** Whether it was written. Null removes the entry. */
export function write(area: Area, key: string, value: string | null): boolean {
  try {
    if (value === null) window[area].removeItem(`promptglass.${key}`);
    else window[area].setItem(`promptglass.${key}`, value);
    return true;
  } catch {
    return false;
  }
}
