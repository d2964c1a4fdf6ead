import { mergeSettings, type RawSettings } from "../config/resolve.js";
import { parseSetting, readSettings } from "../config/text.js";
import type { Pairs } from "./flags.js";

/** The flags that are short for `--set`, with their keys. */
const SHORTHANDS = {
  preset: "preset",
  lookback: "lookback",
  horizon: "horizon",
  split: "split",
  quantiles: "quantiles",
  refit: "refit",
  epochs: "training.epochs",
  updates: "training.updates",
  maxTime: "training.maxTime",
  seed: "training.seed",
};

type Shorthand = keyof typeof SHORTHANDS;

/** The flags that give settings. */
export interface SettingFlags extends Partial<Record<Shorthand, string | true>> {
  config?: string;
  set?: Pairs;
}

/** The file's settings, under the flags', under those of `--set`. */
export async function gatherSettings(flags: SettingFlags): Promise<RawSettings> {
  const shorthands = (Object.keys(SHORTHANDS) as Shorthand[])
    .filter((flag) => flags[flag] !== undefined)
    .map((flag) => [SHORTHANDS[flag], String(flags[flag])]);
  return mergeSettings(
    flags.config === undefined ? {} : await readSettings(flags.config),
    ...[...shorthands, ...(flags.set ?? [])].map(([key, text]) => parseSetting(key, text)),
  );
}
