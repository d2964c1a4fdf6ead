/** Running a command as one of several processes that `mpirun` or `srun` started. */
import { IndeqsError } from "../errors.js";
import { launch } from "../machine/launcher.js";
import { Ranks } from "../machine/ranks.js";
import { note, silence } from "./terminal.js";

/** The commands that share their work among the ranks. */
const SHARED = ["train", "compare"];

/** Failures that can strike one rank while the others wait for it inside a training step. */
const SUDDEN = ["INTERNAL", "DEVICE_FAILED", "DEVICE_OUT_OF_MEMORY"];

/** Runs a command. Only the first rank prints, unless another must end the job by itself. */
export async function runLaunched(
  name: string,
  run: (ranks: Ranks) => Promise<void>,
): Promise<void> {
  const place = launch();
  if (place.count === 1 || process.env.INDEQS_MPI === "0") return run(Ranks.alone);
  if (!SHARED.includes(name)) {
    if (place.rank > 0) return;
    note(`${name} runs on rank 0 alone. To run it on every rank, set INDEQS_MPI=0`);
    return run(Ranks.alone);
  }
  const ranks = Ranks.join(place);
  silence(!ranks.isFirst);
  const failure = await run(ranks).catch((error: unknown) => error);
  if (
    failure !== undefined &&
    (!(failure instanceof IndeqsError) || SUDDEN.includes(failure.code))
  ) {
    console.error(
      `On rank ${ranks.rank}:`,
      failure instanceof IndeqsError ? failure.message : failure,
    );
    ranks.abort();
  }
  await ranks.leave(failure).catch((error: unknown) => {
    // The launcher ends all ranks as soon as one fails, which could be before the first has said why.
    if (ranks.isFirst) throw error;
  });
  if (!ranks.isFirst) process.exitCode = 0;
}
