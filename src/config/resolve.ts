import { closest } from "fastest-levenshtein";
import type { z } from "zod";
import { IndeqsError } from "../errors.js";
import { plainIssue } from "../options.js";
import { type DataProfile, dataDefaults, defaultShards, defaultUpdates } from "./defaults.js";
import { PRESETS } from "./presets.js";
import { checkAgainstData, checkCombinations } from "./rules.js";
import { type Configuration, configurationSchema, KEYS, type Settings } from "./schema.js";

/** Settings that have not been checked yet. */
export type RawSettings = Record<string, unknown>;

/** Whether a value holds settings by name. */
export function isRecord(value: unknown): value is RawSettings {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Lays each layer over those before it. An undefined value changes nothing. */
export function mergeSettings(...layers: RawSettings[]): RawSettings {
  const merged = new Map<string, unknown>();
  for (const [key, value] of layers.flatMap((layer) => Object.entries(layer))) {
    const earlier = merged.get(key);
    if (isRecord(value)) merged.set(key, mergeSettings(isRecord(earlier) ? earlier : {}, value));
    else if (value !== undefined) merged.set(key, value);
  }
  return Object.fromEntries(merged);
}

/** The value of a dotted key in some settings. */
export function settingOf(settings: RawSettings, key: string): unknown {
  const [section, name] = key.split(".");
  return name ? (settings[section] as RawSettings | undefined)?.[name] : settings[section];
}

/** The error for a key that does not exist, which names the nearest one that does. */
export function unknownKey(key: string): IndeqsError {
  const names = [...KEYS.keys()];
  const leaf = (name: string): string => name.slice(name.lastIndexOf(".") + 1).toLowerCase();
  const nearest = names.find((name) => leaf(name) === leaf(key)) ?? closest(key, names);
  return new IndeqsError(
    "CONFIG_UNKNOWN_KEY",
    `There is no setting "${key}". Did you mean "${nearest}"?`,
    { key, nearest },
  );
}

function toError(issue: z.core.$ZodIssue): IndeqsError {
  const path = issue.path.filter((part) => typeof part === "string");
  if (issue.code === "unrecognized_keys") return unknownKey([...path, issue.keys[0]].join("."));
  const key = path.join(".");
  const given = issue.input === undefined ? "" : ` ${JSON.stringify(issue.input)}`;
  return new IndeqsError("CONFIG_INVALID", `${key} cannot be${given}: ${issue.message}.`, { key });
}

function parse(...layers: RawSettings[]): Configuration {
  const result = configurationSchema.safeParse(mergeSettings(...layers), {
    reportInput: true,
    error: plainIssue,
  });
  if (!result.success) throw toError(result.error.issues[0]);
  return result.data;
}

/** Checks all that can be checked without data, and fills in the preset and the fixed defaults. */
export function checkSettings(settings: RawSettings): Configuration {
  const configuration = parse(PRESETS[parse(settings).preset], settings);
  checkCombinations(configuration);
  return configuration;
}

/** Completes the settings: the user's override the preset's, which override the data's defaults. */
export function resolveConfiguration(settings: RawSettings, profile: DataProfile): Configuration {
  const preset = PRESETS[parse(settings).preset];
  const decoder: Settings = profile.futureCovariates > 0 ? { model: { decoder: "cde" } } : {};
  const configuration = parse(dataDefaults(profile), preset, decoder, settings);
  checkCombinations(configuration);
  checkAgainstData(configuration, profile);
  const { training } = configuration;
  if ((training.updates ?? training.epochs ?? training.maxTime) === null) {
    training.updates = defaultUpdates(profile, configuration);
  }
  training.shards ??= defaultShards(profile, training.batchSize);
  return configuration;
}
