/** A record of values, and those who want to hear when one changes. */
export class Store<T extends object> {
  readonly #listeners: ((value: T, before: T) => void)[] = [];

  constructor(public value: T) {}

  update(patch: Partial<T>): void {
    const before = this.value;
    if (Object.entries(patch).every(([key, value]) => before[key as keyof T] === value)) return;
    this.value = { ...before, ...patch };
    for (const listener of this.#listeners) listener(this.value, before);
  }

  onChange(keys: readonly (keyof T)[], listener: (value: T) => void): void {
    this.#listeners.push((value, before) => {
      if (keys.some((key) => value[key] !== before[key])) listener(value);
    });
  }

  /** Calls `listener` now, and after each change to one of `keys`. */
  watch(keys: readonly (keyof T)[], listener: (value: T) => void): void {
    this.onChange(keys, listener);
    listener(this.value);
  }
}
