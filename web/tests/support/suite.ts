import { after, before, describe } from "node:test";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { launch, skip, Visitor } from "./browser.ts";
import { serve, type Served } from "./python.ts";

export interface Stage {
  /** Of `promptglass web`, with no source. */
  url: string;
  /** One page for all the tests that leave it fit for the next: starting the engine is the slow part. */
  regular: Visitor;
  /** A visitor with a browser profile of their own. */
  arrive(url?: string, options?: BrowserContextOptions): Promise<Visitor>;
  /** A blank page, in a profile of its own. */
  newPage(): Promise<Page>;
}

/** A group of tests in Chromium. An error in the page's console fails it. */
export function inBrowser(name: string, tests: (stage: Stage) => void): void {
  describe(name, { skip }, () => {
    let browser: Browser | undefined;
    let served: Served | undefined;
    const stage = {} as Stage;
    before(async () => {
      const started = (browser = await launch());
      served = await serve();
      stage.url = served.url;
      stage.arrive = (url = stage.url, options) => Visitor.arrive(started, url, options);
      stage.newPage = () => started.newPage({ locale: "en" });
      stage.regular = await stage.arrive();
    });
    after(async () => {
      served?.stop();
      try {
        await stage.regular.leave();
      } finally {
        await browser?.close();
      }
    });
    tests(stage);
  });
}
