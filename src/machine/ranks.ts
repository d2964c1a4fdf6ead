/** The processes that share a job over MPI. Every rank must make the same calls in the same order. */
import { IndeqsError, messageOf } from "../errors.js";
import type { NativeDevice, NativeWorld } from "../native/binding.js";
import { native } from "../native/load.js";
import type { Launch } from "./launcher.js";

type Message<Value> =
  { value: Value } | { failure: Pick<IndeqsError, "code" | "message" | "details"> };

/** A rank, and its ways to reach the others. */
export class Ranks {
  /** A process that shares its job with none. */
  static readonly alone: Ranks = new Ranks(undefined);

  readonly rank: number;
  readonly count: number;
  /** Whether every rank knows of a failure, so that none waits for another exchange. */
  #failed = false;

  private constructor(private readonly world: NativeWorld | undefined) {
    ({ rank: this.rank, count: this.count } = world ?? { rank: 0, count: 1 });
  }

  /** Joins the processes that a launcher started, or refuses to run as one of several copies. */
  static join({ count }: Launch): Ranks {
    const { joinWorld } = native();
    const world = joinWorld?.();
    if (world?.count === count) return new Ranks(world);
    const cause = joinWorld
      ? 'but MPI does not join them. Use the launcher of the MPI that "npm run build:mpi" found, or srun --mpi=pmix'
      : 'but this build has no MPI support. In a clone, with mpicc on the PATH, run "npm run build:mpi"';
    const message = `${count} processes were started together, ${cause}. To run them as separate jobs, set INDEQS_MPI=0.`;
    throw new IndeqsError("MPI_UNAVAILABLE", message, { count });
  }

  /** Whether this is the rank that prints and writes. */
  get isFirst(): boolean {
    return this.rank === 0;
  }

  /** The device, as one on which training shares its work with the other ranks. */
  share(device: NativeDevice): NativeDevice {
    return this.world?.share(device) ?? device;
  }

  /** Every rank's value, which must survive JSON. If a rank has failed instead, this fails too. */
  async gather<Value>(value: Value): Promise<Value[]> {
    return this.world ? this.#exchange({ value }) : [value];
  }

  /** What `work` gives on the first rank, which alone runs it. */
  async fromFirst<Value>(work: () => Promise<Value>): Promise<Value> {
    return (await this.gather(this.isFirst ? await work() : null))[0]!;
  }

  /** Refuses ranks that differ in any of these facts, by its name. */
  async requireSame(describe: () => Promise<Record<string, unknown>>): Promise<void> {
    if (!this.world) return;
    const all = await this.gather(await describe());
    for (const fact of Object.keys(all[0])) {
      const rank = all.findIndex(
        (own) => JSON.stringify(own[fact]) !== JSON.stringify(all[0][fact]),
      );
      if (rank < 0) continue;
      const message = `Ranks 0 and ${rank} differ in ${fact}. Give all the same command and the same files.`;
      throw new IndeqsError("RANKS_DIFFER", message, { rank });
    }
  }

  /** Waits for every rank to end, and fails if any has. `error` is this one's own failure. */
  async leave(error?: unknown): Promise<void> {
    const { code = "INTERNAL", details = {} } = error instanceof IndeqsError ? error : {};
    const failure = { code, details, message: messageOf(error) };
    try {
      if (this.#failed) throw error;
      await this.#exchange(error === undefined ? { value: null } : { failure });
    } finally {
      this.world!.leave();
    }
  }

  /** Ends every rank, when the others may be waiting anywhere. */
  abort(): void {
    this.world!.abort();
  }

  async #exchange<Value>(own: Message<Value>): Promise<Value[]> {
    const all = await this.world!.gather(JSON.stringify(own));
    return all.map((text, rank) => {
      const message = JSON.parse(text) as Message<Value>;
      if (!("failure" in message)) return message.value;
      this.#failed = true;
      const { code, message: words, details } = message.failure;
      throw new IndeqsError(code, rank === 0 ? words : `On rank ${rank}: ${words}`, details);
    });
  }
}
