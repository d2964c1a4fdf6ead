/** Recognising and reading a model file. */
import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { IndeqsError } from "../errors.js";
import { parseFile } from "../files.js";
import { checkMemory } from "../machine/memory.js";
import { native } from "../native/load.js";
import type { NativeDescription } from "../native/types.js";
import { Model } from "./model.js";
import { readNotes } from "./notes.js";

/** Whether a path is a plain file whose first bytes are not a safetensors header's length and `{`. */
export async function holdsNoModel(file: string): Promise<boolean> {
  try {
    if (!(await stat(file)).isFile()) return false;
    for await (const start of createReadStream(file, { end: 8 }) as AsyncIterable<Buffer>)
      return start.toString("latin1", 4) !== "\0\0\0\0{";
  } catch {
    // Whoever reads or writes the path next will name the cause.
  }
  return false;
}

/** Reads a model file. */
export async function loadModel(file: string): Promise<Model> {
  if (await holdsNoModel(file)) {
    const message = `${file}: This is not a model file: it does not start as safetensors does.`;
    throw new IndeqsError("MODEL_FILE_INVALID", message, { file });
  }
  return parseFile(file, async (bytes) => {
    const { model, notes } = await native().load(bytes);
    try {
      const { spec, megabytes } = JSON.parse(model.describe()) as NativeDescription;
      checkMemory(megabytes, "A forecast", "Use a larger machine");
      return new Model(model, readNotes(notes, spec), null);
    } catch (error) {
      model.close();
      throw error;
    }
  });
}
