/** Which variants a study has, and what each is compared with. */
import { mergeSettings, type RawSettings, unknownKey } from "../config/resolve.js";
import { type Configuration, KEYS } from "../config/schema.js";
import { invalidOption } from "../options.js";
import { listNames, quote } from "../data/place.js";
import type { CompareOptions, PlannedVariant, Variant } from "./options.js";

/** The most variants of a study, with its sweep multiplied out. */
const MOST_VARIANTS = 1000;

type Mixing = Configuration["model"];

function graphVariant(graph: PlannedVariant["graph"], description: string): Variant {
  return { name: graph, description, graph };
}

/** The paper's variants bring its preset: the default model's head would read the graph in all. */
function paperVariant(name: string, inner: Mixing["inner"], outer: Mixing["outer"]): Variant {
  const description = `The paper's model, with model.inner=${inner} and model.outer=${outer}.`;
  return { name, description, settings: { preset: "paper", model: { inner, outer } } };
}

const USUAL: Record<Configuration["preset"], Variant[]> = {
  default: [
    graphVariant("true", "The known graph, as it was given."),
    graphVariant("absent", "No known graph. A model that learns a graph of its own still does."),
    graphVariant("reversed", "The known graph with every edge turned round."),
    graphVariant("shuffled", "The known graph's shape, with its nodes in random places."),
  ],
  paper: [
    paperVariant("uninformed", "adaptive", "none"),
    paperVariant("inner", "graph", "none"),
    paperVariant("outer-light", "none", "graph"),
    paperVariant("both", "graph", "graph"),
    paperVariant("outer", "adaptive", "graph"),
  ],
};

const ISOLATED: Variant = {
  name: "isolated",
  description: "No graph, known or learned: each node is forecast from its own past.",
  graph: "absent",
  settings: { model: { inner: "none", headMixing: "both" } },
};

const BUILT_IN = [...USUAL.default, ISOLATED, ...USUAL.paper];

/** A variant at one combination of swept values. */
export type SweptVariant = Omit<Variant, "settings"> &
  Pick<PlannedVariant, "family" | "swept" | "control"> & { settings: RawSettings };

function withSetting([key, value]: [string, unknown]): RawSettings {
  const [section, name] = key.split(".");
  return { [section]: name ? { [name]: value } : value };
}

/** A setting's value as `--set` takes it. */
export function formatValue(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

function builtIn(name: string): Variant {
  const variant = BUILT_IN.find((other) => other.name === name);
  if (variant) return variant;
  const names = BUILT_IN.map((other) => other.name).join(", ");
  throw invalidOption("variants", `${quote(name)} is not one of ${names}`);
}

function combinations(sweep: Record<string, unknown[]>, families: number): [string, unknown][][] {
  const count = Object.values(sweep).reduce((product, { length }) => product * length, families);
  if (count > MOST_VARIANTS)
    throw invalidOption("sweep", `it gives ${count} variants, and the limit is ${MOST_VARIANTS}`);
  let points: [string, unknown][][] = [[]];
  for (const [key, values] of Object.entries(sweep)) {
    if (!KEYS.has(key)) throw unknownKey(key);
    points = points.flatMap((point) => values.map((value) => point.concat([[key, value]])));
  }
  return points;
}

/**
 * Each variant at each combination of swept values. It is compared with the control at the same
 * values or, if it is the only variant, with itself at the first.
 */
export function listVariants(options: CompareOptions): SweptVariant[] {
  const { sweep = {}, preset = "default" } = options;
  const usual = Object.keys(sweep).length > 0 ? ["true"] : USUAL[preset];
  const families = (options.variants ?? usual).map((variant) =>
    typeof variant === "string" ? builtIn(variant) : variant,
  );
  const names = families.map(({ name }) => name);
  const control =
    options.control ?? names.find((name) => ["absent", "uninformed"].includes(name)) ?? names[0];
  if (!names.includes(control))
    throw invalidOption("control", `${quote(control)} is not one of ${listNames(names)}`);

  const points = combinations(sweep, families.length);
  const nameAt = (family: string, point: [string, unknown][]): string =>
    [
      ...(options.variants || point.length === 0 ? [family] : []),
      ...point.map(([key, value]) => `${key}=${formatValue(value)}`),
    ].join(" ");
  const variants = points.flatMap((point) =>
    families.map((family): SweptVariant => {
      const name = nameAt(family.name, point);
      const against = nameAt(control, families.length > 1 ? point : points[0]);
      return {
        ...family,
        name,
        family: family.name,
        swept: Object.fromEntries(point),
        control: against === name ? null : against,
        settings: mergeSettings(family.settings ?? {}, ...point.map(withSetting)),
      };
    }),
  );
  const twice = variants.find(
    ({ name }, index) => variants.findIndex((other) => other.name === name) < index,
  );
  if (twice)
    throw invalidOption(
      new Set(names).size < names.length ? "variants" : "sweep",
      `${quote(twice.name)} is given twice`,
    );
  return variants;
}
