/** The study file, from which an interrupted study resumes. */
import { existsSync } from "node:fs";
import { z } from "zod";
import { type RawSettings, settingOf } from "../config/resolve.js";
import { KEYS } from "../config/schema.js";
import { digest } from "../data/digest.js";
import { IndeqsError } from "../errors.js";
import { checkWritable, readWholeFile, writeAtomically } from "../files.js";
import type { DataIdentity } from "../train/identity.js";
import { version } from "../version.js";
import type { StudyPlan } from "./plan.js";
import { type RunResult, runResultSchema } from "./run.js";

/** Whatever decides a run's result, each under the words that an error names it by. */
type Conditions = Record<string, string>;

const contentSchema = z.strictObject({
  updates: z.int().min(1),
  conditions: z.record(z.string(), z.string()),
  runs: z.array(runResultSchema),
});

async function readContent(path: string): Promise<z.output<typeof contentSchema>> {
  const text = new TextDecoder().decode(await readWholeFile(path));
  try {
    return contentSchema.parse(JSON.parse(text));
  } catch (cause) {
    throw new IndeqsError(
      "STUDY_FILE_INVALID",
      `${path} is not a study file, or is damaged. Give \`study\` another file.`,
      { file: path },
      { cause },
    );
  }
}

/** A study's finished runs, and the conditions under which they were made. */
export class StudyFile {
  private constructor(
    private readonly path: string,
    private readonly content: { updates?: number; conditions: Conditions; runs: RunResult[] },
  ) {}

  /** Reads the file, if there is one, and refuses one of other data or shared settings. */
  static async open(path: string, identity: DataIdentity, shared: RawSettings): Promise<StudyFile> {
    await checkWritable(path);
    const content = existsSync(path) ? await readContent(path) : { conditions: {}, runs: [] };
    const file = new StudyFile(path, content);
    const settings = Array.from(KEYS.keys(), (key): [string, string] => [
      `another ${key}`,
      JSON.stringify(settingOf(shared, key)) ?? "",
    ]);
    file.require({
      "another version of indeqs": version,
      "other data": await identity.data(),
      "other edges": digest(identity.dataset.edges),
      ...Object.fromEntries(settings),
    });
    return file;
  }

  /** The updates of each run, if an earlier call chose them. */
  get updates(): number | undefined {
    return this.content.updates;
  }

  /** The finished runs. Refuses a plan in which a variant of the same name means something else. */
  resume({ variants, scored, updates }: StudyPlan): RunResult[] {
    this.content.updates = updates;
    this.require({ "other test windows": JSON.stringify(scored) });
    for (const { name, configuration, edges, graph } of variants) {
      const { shards, ...training } = configuration.training;
      const variant = `the variant ${JSON.stringify(name)}`;
      this.require({
        [`other settings or edges for ${variant}`]: digest([
          { ...configuration, training },
          edges,
          graph,
        ]),
        [`another number of cores, and so of training.shards, for ${variant}`]: String(shards),
      });
    }
    return [...this.content.runs];
  }

  /** Saves a finished run. */
  async add(result: RunResult): Promise<void> {
    this.content.runs.push(result);
    await writeAtomically(this.path, [`${JSON.stringify(this.content, null, 2)}\n`]);
  }

  private require(conditions: Conditions): void {
    for (const [cause, value] of Object.entries(conditions)) {
      if ((this.content.conditions[cause] ??= value) === value) continue;
      throw new IndeqsError(
        "STUDY_MISMATCH",
        `${this.path} holds a study that was run with ${cause}. Resume it as it was, or give \`study\` another file.`,
        { file: this.path },
      );
    }
  }
}
