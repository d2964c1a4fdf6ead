/** From options to a list of runs. */
import { checkSettings, mergeSettings, type RawSettings, settingOf } from "../config/resolve.js";
import type { Configuration } from "../config/schema.js";
import type { Dataset, Timeline } from "../data/index.js";
import { readEdges } from "../data/network/edges.js";
import { joinEdges } from "../data/network/join.js";
import { IndeqsError, type Warning } from "../errors.js";
import { checkSignal } from "../native/call.js";
import { invalidOption, parseWith, settingsAmong } from "../options.js";
import { planTraining, type TrainingJob } from "../train/plan.js";
import { train } from "../train/train.js";
import { type CompareOptions, type PlannedVariant, studySchema } from "./options.js";
import { listVariants, type SweptVariant } from "./variants.js";

/** With no limit, a run is this many times shorter than `train` would make it. */
const SHORTENING = 5;
/** No run is shortened to fewer updates than this. */
const LEAST_UPDATES = 200;

const LIMIT_KEYS = ["training.updates", "training.epochs", "training.maxTime"];
const STOPPING_KEYS = ["training.patience", "training.members"];
const NO_LIMIT = { training: { updates: null, epochs: null, maxTime: null } };
const NO_STOPPING = { training: { patience: 0, members: 1 } };

/** One training run of a study. */
export interface Run {
  /** The variant's name. */
  variant: string;
  /** The run's number within the variant, from 0, which is added to `training.seed`. */
  repeat: number;
}

/** What a study is about to do. It survives `JSON.stringify`. */
export interface StudyPlan {
  /** What is compared. */
  variants: PlannedVariant[];
  /** Every variant's first run, then every variant's second, and so on. None depends on another. */
  runs: Run[];
  /** Runs per variant. */
  seeds: number;
  /** The updates of each run, unless its variant sets a limit or a patience of its own. */
  updates: number;
  /** The first and last origin, and the number of leads, on which all runs are scored. */
  scored: { from: string; to: string; leads: number };
  /** What was noticed about the data and the splits. */
  warnings: Warning[];
}

/** What tells a run from the study's others. */
export function runKey({ variant, repeat }: Run): string {
  return `${repeat} ${variant}`;
}

function setsAny(settings: RawSettings, keys: string[]): boolean {
  return keys.some((key) => settingOf(settings, key) !== undefined);
}

/** The options that are settings, which all variants share. */
export function sharedSettings(options: CompareOptions): RawSettings {
  return settingsAmong(options, studySchema);
}

/** Checks all that can be checked without data, and lists the variants. */
export function checkStudy(options: CompareOptions): SweptVariant[] {
  parseWith(studySchema, options);
  const shared = sharedSettings(options);
  // These are read before any variant is laid over them.
  checkSettings({ preset: shared.preset, training: shared.training });
  const variants = listVariants(options);
  for (const { settings } of variants) {
    const { refit, training } = checkSettings(mergeSettings(NO_STOPPING, shared, settings));
    if (refit) throw conflict("refit", "refit leaves no test split to compare the variants on.");
    if (training.patience > 0 && !setsAny(settings, STOPPING_KEYS)) {
      throw conflict(
        "training.patience",
        "Stopping early would give the variants different numbers of updates. Set training.patience to 0, or sweep it.",
      );
    }
  }
  return variants;
}

function conflict(key: string, message: string): IndeqsError {
  return new IndeqsError("CONFIG_CONFLICT", message, { key });
}

/** Turns the shared limits into one number of updates: what they give the control. */
async function countUpdates(
  dataset: Dataset,
  control: SweptVariant,
  options: CompareOptions,
): Promise<number> {
  const { threads, device, signal } = options;
  const trial = { threads, device, signal, skipExtremes: true };
  const { updates = null, epochs = null, maxTime = null } = options.training ?? {};
  const limits = { training: { updates, epochs, maxTime } };
  const settings = mergeSettings(sharedSettings(options), control.settings, NO_STOPPING, limits);
  if (maxTime !== null) {
    const model = await train(dataset, { ...settings, ...trial });
    model.close();
    return model.report!.updates;
  }
  const { configuration, splits } = (await planTraining(dataset, settings, trial)).plan;
  const { batchSize, updates: chosen } = configuration.training;
  if (epochs === null)
    return updates ?? Math.max(Math.round(chosen! / SHORTENING), Math.min(chosen!, LEAST_UPDATES));
  const batches = Math.max(splits.train.windows / batchSize, 1);
  return Math.min(Math.ceil(epochs * batches), updates ?? Infinity);
}

/** The origins that lie in every variant's test split, whatever its lookback, horizon and split. */
function commonOrigins(
  plans: TrainingJob["plan"][],
  timeline: Timeline,
): [first: number, last: number] {
  const firsts = plans.map(({ configuration, splits: { test } }) =>
    test.windows > 0 ? timeline.parse(test.periods[0][0]) + configuration.lookback - 1 : Infinity,
  );
  const horizons = plans.map(({ configuration }) => configuration.horizon);
  const [first, last] = [Math.max(...firsts), timeline.steps - 1 - Math.max(...horizons)];
  if (first <= last) return [first, last];
  throw new IndeqsError(
    "NOTHING_TO_SCORE",
    "The test split holds no window to compare the variants on. Give more data, a larger test split, or a shorter lookback or horizon.",
  );
}

async function loadEdges(dataset: Dataset, { edges }: SweptVariant): Promise<Dataset["edges"]> {
  if (edges === undefined) return dataset.edges;
  const graph = await readEdges(edges, dataset.nodes, dataset.options);
  return joinEdges(graph.edges, dataset.nodes);
}

/** Makes every decision that comes before the first run. A resumed study gives its `updates`. */
export async function planStudy(
  dataset: Dataset,
  options: CompareOptions,
  updates?: number,
): Promise<StudyPlan> {
  const listed = checkStudy(options);
  const { seeds, threads } = parseWith(studySchema, options);
  const edges: Dataset["edges"][] = [];
  for (const variant of listed) edges.push(await loadEdges(dataset, variant));
  if (
    edges.every(({ length }) => length === 0) &&
    listed.some(({ family }) => family === "shuffled")
  )
    throw invalidOption("edges", "there is no edge, so there is no graph to compare");
  updates ??= await countUpdates(
    dataset,
    listed.find(({ control }) => control === null)!,
    options,
  );

  const plans: TrainingJob["plan"][] = [];
  let timeline!: Timeline;
  for (const { settings } of listed) {
    checkSignal(options.signal);
    const complete = mergeSettings(
      setsAny(settings, STOPPING_KEYS) ? {} : NO_STOPPING,
      sharedSettings(options),
      NO_LIMIT,
      setsAny(settings, LIMIT_KEYS) ? {} : { training: { updates } },
      settings,
    );
    const skipExtremes = plans.length > 0;
    const { plan, data } = await planTraining(dataset, complete, { threads, skipExtremes });
    plans.push(plan);
    timeline = data.timeline;
  }
  const [first, last] = commonOrigins(plans, timeline);
  const periodOf = ({ lookback, horizon }: Configuration): PlannedVariant["period"] => ({
    from: timeline.format(first - lookback + 1),
    to: timeline.format(last + horizon),
  });
  const variants = listed.map((variant, index): PlannedVariant => {
    const { name, family, description = "", swept, control, graph = "true" } = variant;
    const { configuration } = plans[index];
    const period = periodOf(configuration);
    return {
      name,
      family,
      description,
      swept,
      control,
      configuration,
      edges: edges[index],
      graph,
      period,
    };
  });
  return {
    variants,
    runs: Array.from({ length: seeds }, (_, repeat) =>
      variants.map(({ name }) => ({ variant: name, repeat })),
    ).flat(),
    seeds,
    updates,
    scored: {
      from: timeline.format(first),
      to: timeline.format(last),
      leads: Math.min(...variants.map(({ configuration }) => configuration.horizon)),
    },
    warnings: plans.flatMap(({ warnings }) => warnings),
  };
}
