import { z } from "zod";

/** Marks a key whose default `dataDefaults` replaces once the data is known. */
const FROM_DATA = { fromData: true };

const count = (least: number, most: number): z.ZodInt => z.int().min(least).max(most);
const share = z.number().min(0).lt(1);
const fraction = z.number().min(0).max(1);
const time = z.union([z.string(), z.number(), z.date().transform((date) => date.toISOString())]);
const distinct = (values: unknown[]): boolean => new Set(values).size === values.length;

const model = z.strictObject({
  field: z
    .enum(["full", "gated"])
    .default("gated")
    .describe(
      "The second vector field. `full` is the paper's and costs hidden³; `gated` costs hidden².",
    ),
  inner: z
    .enum(["none", "graph", "adaptive"])
    .default("none")
    .describe("Mixing inside the field: over the known graph, or a dense learned one."),
  outer: z
    .enum(["none", "graph", "learned"])
    .default("learned")
    .describe("Mixing of the field's control over the known graph, with fixed or learned weights."),
  decoder: z
    .enum(["conv", "ode", "cde"])
    .default("cde")
    .describe(
      "`conv` gives whole steps only. `ode` and `cde` give any lead; `cde` also reads future covariates.",
    ),
  path: z
    .enum(["linear", "hermite", "natural"])
    .default("linear")
    .describe("How readings are joined into a control path."),
  hops: count(1, 16).default(1).describe("The highest power of the graph in a mixing step."),
  hidden: count(1, 512).default(16).describe("The size of each node's state."),
  width: count(1, 1024).default(16).describe("The width of the fields' layers."),
  layers: count(1, 16).default(1).describe("Hidden layers in the first vector field."),
  embedding: count(1, 256).default(10).describe("The size of a learned graph's node embeddings."),
  normalize: z
    .boolean()
    .default(true)
    .describe("Divide each node's incoming weights by their sum."),
  direction: z
    .enum(["downstream", "upstream"])
    .default("downstream")
    .describe("`upstream` reverses every edge."),
  decoderMixing: z
    .boolean()
    .default(false)
    .describe("Mix over the known graph in a continuous decoder's field."),
  graphAt: z
    .array(z.enum(["initial", "control", "decoder"]))
    .refine(distinct, "names a place twice")
    .default([])
    .describe(
      "Also apply the known graph to the initial state, the control path or the decoder's input.",
    ),
  context: count(0, 512)
    .default(32)
    .meta({ ...FROM_DATA, description: "The size of each node's learned context; 0 for none." }),
  calendar: z
    .array(z.enum(["day", "week", "year"]))
    .refine(distinct, "names a cycle twice")
    .default([])
    .meta({ ...FROM_DATA, description: "Calendar features of the origin. They need dates." }),
  seasonal: z
    .boolean()
    .default(false)
    .meta({
      ...FROM_DATA,
      description:
        "Controls from the same time on earlier days. They need dates and a step that divides a day.",
    }),
  head: count(0, 2048)
    .default(128)
    .meta({ ...FROM_DATA, description: "The width of the head; 0 for none." }),
  headBlocks: count(0, 16).default(2).describe("Residual blocks in the head."),
  headMixing: z
    .enum(["none", "graph", "both", "learned"])
    .default("both")
    .meta({
      ...FROM_DATA,
      description:
        "`graph` mixes downstream, `both` also upstream, and `learned` adds a dense learned graph.",
    }),
  neighbours: count(0, 64)
    .default(0)
    .meta({
      ...FROM_DATA,
      description:
        "How many of each node's nearest nodes get weights of their own in the head's mixing.",
    }),
  lags: count(0, 1000)
    .default(0)
    .meta({
      ...FROM_DATA,
      description: "The latest steps that the head reads directly, at most `lookback`.",
    }),
  scaling: z
    .enum(["node", "global", "asinh"])
    .default("node")
    .meta({
      ...FROM_DATA,
      description: "A z-score per node, one for all nodes, or asinh and then a z-score per node.",
    }),
});

const solver = z.strictObject({
  method: z
    .enum(["euler", "midpoint", "heun", "rk4", "bosh3", "dopri5", "tsit5"])
    .default("euler")
    .describe("The Runge-Kutta method. The last three are adaptive."),
  gradient: z
    .enum(["auto", "direct", "checkpoint", "adjoint"])
    .default("auto")
    .describe(
      "`auto` is `direct` while that fits in `memory`, else `checkpoint`. `adjoint` needs an adaptive method.",
    ),
  substeps: count(1, 1024)
    .default(1)
    .describe("Solver steps per data step, for fixed-step methods."),
  rtol: z
    .number()
    .positive()
    .max(1)
    .default(1e-3)
    .describe("Relative tolerance of adaptive methods."),
  atol: z
    .number()
    .positive()
    .max(1)
    .default(1e-4)
    .describe("Absolute tolerance of adaptive methods."),
  maxSteps: count(1, 1e6)
    .default(1000)
    .describe("The most steps that an adaptive method may try within one data step."),
  memory: count(1, 1e6)
    .default(256)
    .describe("Megabytes that a thread may keep for a backward pass."),
});

const training = z.strictObject({
  updates: count(1, 1e9)
    .nullable()
    .default(null)
    .meta({
      ...FROM_DATA,
      description: "Stop after this many updates. It is chosen only if no limit is given.",
    }),
  epochs: z
    .number()
    .positive()
    .max(1e6)
    .nullable()
    .default(null)
    .describe("Stop after this many passes over the training windows."),
  maxTime: z
    .union([z.string(), z.number().positive()])
    .nullable()
    .default(null)
    .describe(
      "Stop after this long: a duration such as `2min`, or seconds. Such a run is not repeatable.",
    ),
  patience: count(0, 1e6)
    .default(2)
    .describe(
      "Give up the first network after this many validation checks without a new best or, where more `members` can follow, with hardly any gain; 0 never stops early.",
    ),
  members: count(1, 64)
    .default(8)
    .describe(
      "The most networks to average. More than one is trained only if the first stops early, in what is left of the budget.",
    ),
  seed: count(0, 2 ** 32 - 1)
    .default(0)
    .describe("The same seed, number of updates and `shards` give the same weights."),
  batchSize: count(1, 65536)
    .default(16)
    .meta({ ...FROM_DATA, description: "Windows per update." }),
  shards: count(1, 65536)
    .nullable()
    .default(null)
    .describe(
      "The least number of pieces, each for one thread, that a batch is cut into. The default is one per core of the machine, or with `maxTime` per thread, as far as the batch can keep them busy, and at least 2. The weights depend on it, so set it to repeat a run on another machine.",
    ),
  learningRate: z
    .number()
    .positive()
    .max(1e6)
    .default(4e-3)
    .describe("AdamW's peak learning rate."),
  weightDecay: z
    .number()
    .min(0)
    .max(100)
    .default(0.03)
    .meta({ ...FROM_DATA, description: "AdamW's weight decay." }),
  warmup: share
    .default(0.05)
    .describe("The share of the run over which the learning rate rises. It then falls to zero."),
  clip: z.number().positive().default(1).describe("The largest gradient norm."),
  loss: z.enum(["mae", "mse"]).default("mae").describe("The loss of the point forecast."),
  balance: z
    .boolean()
    .default(true)
    .describe("Divide each lead's loss by its running error, so that short leads count too."),
  dropout: share.default(0.05).meta({ ...FROM_DATA, description: "Dropout in the head." }),
  averaging: share.default(0.05).describe("The share of the run over which weights are averaged."),
  blanking: share
    .default(0.02)
    .describe("The chance that a node's latest readings are hidden from a training window."),
});

const split = z.union(
  [
    z
      .tuple([fraction, fraction, fraction])
      .refine(
        ([train, validation, test]) => train > 0 && Math.abs(train + validation + test - 1) < 1e-6,
        "the fractions must sum to 1, and the first must be above 0",
      ),
    z.tuple([time, time]),
  ],
  "expected three fractions, or the two times at which validation and test start",
);

/** Every key of a configuration, with its default and its range. */
export const configurationSchema = z.strictObject({
  preset: z.enum(["default", "paper"]).default("default").describe("The settings to start from."),
  lookback: count(2, 10_000)
    .default(12)
    .describe("The steps that a forecast reads, the origin included."),
  horizon: count(1, 10_000).default(12).describe("The steps that a forecast covers."),
  split: split
    .default([0.6, 0.2, 0.2])
    .describe(
      "The fractions for training, validation and test, or the two times at which validation and test start.",
    ),
  refit: z
    .boolean()
    .default(false)
    .describe(
      "Learn from all the data but a tenth, held out in blocks. There is then no test split.",
    ),
  quantiles: z
    .array(z.number().gt(0).lt(1))
    .max(99)
    .refine(distinct, "names a level twice")
    .transform((levels) => levels.toSorted((first, second) => first - second))
    .default([])
    .describe("Levels of the quantiles to forecast, between 0 and 1."),
  model: model.prefault({}),
  solver: solver.prefault({}),
  training: training.prefault({}),
});

/** A complete configuration. Its keys are described in `docs/configuration.md`. */
export type Configuration = z.output<typeof configurationSchema>;

/** Any part of a configuration. Its keys are described in `docs/configuration.md`. */
export type Settings = z.input<typeof configurationSchema>;

/** The schema of each key, by its dotted name. */
export const KEYS: ReadonlyMap<string, z.ZodType> = new Map(
  Object.entries(configurationSchema.shape).flatMap(([name, schema]): [string, z.ZodType][] =>
    schema instanceof z.ZodPrefault
      ? Object.entries(schema.unwrap().shape).map(([key, leaf]) => [
          `${name}.${key}`,
          leaf as z.ZodType,
        ])
      : [[name, schema]],
  ),
);
