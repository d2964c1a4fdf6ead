import { totalmem } from "node:os";
import { IndeqsError } from "../errors.js";

/** Refuses a job that needs more than all the memory of the machine, or of its container. */
export function checkMemory(megabytes: number, job: string, remedy: string): void {
  // With no limit, this is 0 or undefined, or else larger than any machine.
  const most = Math.min(totalmem(), process.constrainedMemory() || Infinity) / 1e6;
  if (megabytes <= most) return;
  const [needed, available] = [megabytes, most].map((size) => Number((size / 1e3).toPrecision(3)));
  throw new IndeqsError(
    "OUT_OF_MEMORY",
    `${job} needs at least ${needed} GB of memory, and there is ${available} GB. ${remedy}.`,
    { needed, available },
  );
}
