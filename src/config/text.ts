/** Settings written as text: a YAML or JSON file, or `key=value` on the command line. */
import { parse } from "yaml";
import { IndeqsError, messageOf } from "../errors.js";
import { readWholeFile } from "../files.js";
import { isRecord, type RawSettings, unknownKey } from "./resolve.js";
import { KEYS } from "./schema.js";

function parseYaml(text: string, source: string): unknown {
  try {
    return parse(text, { logLevel: "error" });
  } catch (cause) {
    const [reason] = messageOf(cause).split(":\n");
    throw new IndeqsError("CONFIG_INVALID", `${source}: ${reason}.`, { source }, { cause });
  }
}

/** Reads a YAML or JSON file of settings. */
export async function readSettings(file: string): Promise<RawSettings> {
  const settings = parseYaml((await readWholeFile(file)).toString(), file) ?? {};
  if (isRecord(settings)) return settings;
  throw new IndeqsError("CONFIG_INVALID", `${file} must hold keys and their values.`, {
    source: file,
  });
}

/** The settings that give a dotted key a value. A list needs no brackets. */
export function parseSetting(key: string, text: string): RawSettings {
  const schema = KEYS.get(key);
  if (!schema) throw unknownKey(key);
  const needsBrackets = Array.isArray(schema.parse(undefined)) && !text.startsWith("[");
  const value = parseYaml(needsBrackets ? `[${text}]` : text, key);
  const [section, name] = key.split(".");
  return { [section]: name ? { [name]: value } : value };
}
