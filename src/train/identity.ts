import { digest, digestData } from "../data/digest.js";
import type { Dataset } from "../data/index.js";
import { version } from "../version.js";

/** What tells a job's dataset from any other, for its ranks and for the file that it resumes from. */
export class DataIdentity {
  #data: Promise<string> | undefined;

  constructor(readonly dataset: Dataset) {}

  /** A digest of all but the edges. It reads every value, so it is made once, and only if needed. */
  data(): Promise<string> {
    return (this.#data ??= digestData(this.dataset));
  }

  /** What the ranks of any job must have in common. */
  async sharedFacts(): Promise<Record<string, string>> {
    return {
      "their version of indeqs": version,
      "their data": await this.data(),
      "their edges": digest(this.dataset.edges),
    };
  }
}
