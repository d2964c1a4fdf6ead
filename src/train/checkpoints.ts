/** The file that a run is saved to as it goes, and continues from. */
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { rename } from "node:fs/promises";
import { z } from "zod";
import { mergeSettings, type RawSettings, settingOf } from "../config/resolve.js";
import { type Configuration, configurationSchema, KEYS } from "../config/schema.js";
import { digest } from "../data/digest.js";
import { parseDuration, stepSeconds } from "../data/index.js";
import { invalidOption } from "../options.js";
import { IndeqsError, messageOf, type Warning } from "../errors.js";
import { checkRoom, checkWritable, parseFile, writeAtomically } from "../files.js";
import type { NativeRun } from "../native/binding.js";
import { native } from "../native/load.js";
import type { DataIdentity } from "./identity.js";

/** Saving a run as it goes. */
export interface CheckpointOptions {
  /** A file that is kept up to date with all that the run needs to continue. */
  checkpoint?: string;
  /** The time between two checkpoints. The default is `10s`; a very large model takes longer. */
  checkpointEvery?: string;
  /** Continues from `checkpoint`, or starts afresh if there is none. Settings that are left out are the checkpoint's. */
  resume?: boolean;
}

/** The schemas of {@link CheckpointOptions}. */
export const checkpointShape = {
  checkpoint: z.string().min(1).optional(),
  checkpointEvery: z.string().default("10s"),
  resume: z.boolean().default(false),
};

const notesSchema = z.object({ configuration: configurationSchema, data: z.string() });

type Saved = z.output<typeof notesSchema> & { bytes: Uint8Array };

async function parseCheckpoint(bytes: Uint8Array): Promise<Saved> {
  const notes = await native().checkpointNotes(bytes);
  try {
    return { ...notesSchema.parse(JSON.parse(notes)), bytes };
  } catch (cause) {
    const message = "The checkpoint's settings are damaged. Delete it, or train without resuming.";
    throw new IndeqsError("CHECKPOINT_INVALID", message, {}, { cause });
  }
}

/** The first setting that differs, in words. */
function difference(saved: Configuration, given: Configuration): string | undefined {
  for (const key of KEYS.keys()) {
    const [was, now] = [saved, given].map((own) => JSON.stringify(settingOf(own, key)));
    if (was !== now) return `${key} was ${was}, and is now ${now}`;
  }
  return undefined;
}

/** One run's checkpoints. Without a file, it does nothing. */
export class Checkpoints {
  #notes = "";
  #warnings: Warning[] = [];
  /** The latest checkpoint that has yet to be written. */
  #waiting: Uint8Array | undefined;
  #writing: Promise<void> = Promise.resolve();
  #closed = false;

  private constructor(
    private readonly file: string | undefined,
    private readonly seconds: number,
    private readonly saved: Saved | undefined,
    /** Only the first of several ranks does. */
    private readonly writes: boolean,
  ) {}

  /** Reads the checkpoint that is to be resumed. */
  static async open(
    { checkpoint, checkpointEvery, resume }: z.output<z.ZodObject<typeof checkpointShape>>,
    writes: boolean,
  ): Promise<Checkpoints> {
    if (checkpoint === undefined) {
      if (resume) throw invalidOption("resume", "it needs a `checkpoint` file");
      return new Checkpoints(undefined, Infinity, undefined, false);
    }
    if (writes) await checkWritable(checkpoint);
    const saved =
      resume && existsSync(checkpoint) ? await parseFile(checkpoint, parseCheckpoint) : undefined;
    const seconds = stepSeconds(parseDuration(checkpointEvery));
    const checkpoints = new Checkpoints(checkpoint, seconds, saved, writes);
    if (resume && !saved)
      checkpoints.#warn(
        "CHECKPOINT_ABSENT",
        `There is no ${checkpoint}, so the run starts afresh.`,
      );
    return checkpoints;
  }

  /** Whether there is a checkpoint to continue from. */
  get resumed(): boolean {
    return this.saved !== undefined;
  }

  /** What ranks must share to take their checkpoints together, and to start from the same one. */
  sharedFact(): string {
    const hash = createHash("sha256").update(this.saved?.bytes ?? "");
    return `${this.seconds} ${hash.digest("hex")}`;
  }

  /** The user's settings over the saved ones, which so hold on any machine and in any release. */
  settingsUnder(settings: RawSettings): RawSettings {
    return this.saved ? mergeSettings(this.saved.configuration, settings) : settings;
  }

  /** Refuses another run's checkpoint or a full disk, and sets aside a checkpoint that is not resumed. */
  async prepare(
    identity: DataIdentity,
    configuration: Configuration,
    weightBytes: number,
  ): Promise<void> {
    const { file, saved } = this;
    if (file === undefined) return;
    const data = digest([await identity.data(), identity.dataset.edges]);
    this.#notes = JSON.stringify({ configuration, data });
    const change =
      saved &&
      (saved.data === data
        ? difference(saved.configuration, configuration)
        : "the data or the graph has changed");
    if (change) {
      const message = `${file} is from another run: ${change}. Undo that, or train without resuming.`;
      throw new IndeqsError("CHECKPOINT_MISMATCH", message, { file });
    }
    if (!this.writes) return;
    // Two checkpoints of five copies of the weights, while one replaces the other, and the model.
    await checkRoom(file, 11 * weightBytes);
    if (!saved && existsSync(file)) {
      await rename(file, `${file}.old`);
      this.#warn(
        "CHECKPOINT_SET_ASIDE",
        `${file} held an earlier run, and is now ${file}.old. To continue that run instead, move it back and resume.`,
      );
    }
  }

  /** What Rust needs to resume, and to hand over checkpoints. */
  forRun(): Pick<NativeRun, "resume" | "notes" | "checkpointSeconds" | "onCheckpoint"> {
    return {
      resume: this.saved?.bytes,
      notes: this.#notes,
      checkpointSeconds: this.seconds,
      onCheckpoint: (bytes) => this.#write(bytes),
    };
  }

  /** Writes the last checkpoint, and takes no more. */
  async close(last: Uint8Array | undefined): Promise<void> {
    if (last) this.#write(last);
    this.#closed = true;
    await this.#writing;
  }

  /** What has been noticed since the last call. */
  takeWarnings(): Warning[] {
    return this.#warnings.splice(0);
  }

  /** A slow disk skips checkpoints, and a failing one does not end the run. */
  #write(bytes: Uint8Array): void {
    if (!this.writes || this.#closed) return;
    this.#waiting = bytes;
    this.#writing = this.#writing.then(async () => {
      const latest = this.#waiting;
      this.#waiting = undefined;
      if (!latest) return;
      await writeAtomically(this.file!, latest).catch((error: unknown) => {
        this.#warnings = [];
        this.#warn("CHECKPOINT_FAILED", messageOf(error));
      });
    });
  }

  #warn(code: string, message: string): void {
    this.#warnings.push({ code, message, details: { file: this.file! } });
  }
}
