import { spawn } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import Papa from "papaparse";
import { afterAll } from "vitest";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** A folder that lasts as long as the test file, with helpers that work inside it. */
export function workspace() {
  const folder = mkdtempSync(join(tmpdir(), "indeqs-"));
  afterAll(() => rmSync(folder, { recursive: true }));
  const path = (name) => join(folder, name);

  /** Starts Node. `done` gives its exit status and output. */
  const node = (parameters, env = {}) => {
    const child = spawn(process.execPath, parameters, {
      cwd: folder,
      env: { ...process.env, ...env },
    });
    const output = { stdout: "", stderr: "" };
    for (const name in output)
      child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
    const done = new Promise((resolve) =>
      child.on("close", (status) => resolve({ status, ...output })),
    );
    return { child, done };
  };
  const start = (line, env = {}) =>
    node([join(ROOT, "dist/bin/indeqs.js"), ...line.split(" ").filter(Boolean)], env);

  return {
    folder,
    path,
    node,
    start,
    /** Runs the built command line. */
    indeqs: (line, env = {}) => start(line, env).done,
    read: (name) => readFileSync(path(name), "utf8"),
    /** Writes text or bytes as they are, and rows as CSV. */
    write(name, content) {
      writeFileSync(path(name), Array.isArray(content) ? Papa.unparse(content) : content);
      return path(name);
    },
    async bytesOf(model) {
      await model.save(path("saved.safetensors"));
      return readFileSync(path("saved.safetensors"));
    },
  };
}

export function parseCsv(text) {
  return Papa.parse(text, { header: true, skipEmptyLines: true }).data;
}

/** The two parts of a safetensors file. */
export function splitModelFile(bytes) {
  const end = 8 + Number(bytes.readBigUInt64LE());
  return { header: JSON.parse(bytes.toString("utf8", 8, end)), weights: bytes.subarray(end) };
}

/** A model file with its metadata changed. */
export function withMetadata(bytes, change) {
  const { header, weights } = splitModelFile(bytes);
  change(header.__metadata__);
  const text = Buffer.from(JSON.stringify(header));
  const length = Buffer.alloc(8);
  length.writeBigUInt64LE(BigInt(text.length));
  return Buffer.concat([length, text, weights]);
}
