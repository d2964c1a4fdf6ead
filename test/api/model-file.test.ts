import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { IndeqsError, loadModel } from "../../src/index.js";
import { expectError } from "../support/expect.js";
import { ROOT, splitModelFile, withMetadata, workspace } from "../support/files.js";
import { fixtureResults } from "../support/fixture.js";
import { clockFeatures, network, PRESETS, quickModel } from "../support/network.js";

const { write, bytesOf } = workspace();
const bytes = await bytesOf(await quickModel());

test.each(PRESETS)("a loaded model equals the one that was saved, %s preset", async (preset) => {
  const data = await network({ to: 24 * 25 });
  const model = await quickModel(
    preset,
    { quantiles: [0.1, 0.9], model: clockFeatures(preset) },
    data,
  );
  const loaded = await loadModel(write("copy.safetensors", await bytesOf(model)));
  expect(loaded.info).toEqual(model.info);
  expect(await loaded.forecast(data)).toEqual(await model.forecast(data));
  expect(await loaded.evaluate(data)).toEqual(await model.evaluate(data));
});

const editNote = (name, change) =>
  withMetadata(
    bytes,
    (metadata) => (metadata[name] = JSON.stringify(change(JSON.parse(metadata[name])))),
  );

test.each([
  ["empty", Buffer.alloc(0)],
  ["truncated", bytes.subarray(0, bytes.length - 9)],
  ["damaged inside", Buffer.from(bytes).fill(0, bytes.length - 99, bytes.length - 90)],
  ["foreign", Buffer.from("time,a\n0,1\n")],
  ["without its splits", withMetadata(bytes, (metadata) => delete metadata.splits)],
  ["with a node too few", editNote("dataset", (note) => ({ ...note, nodes: note.nodes.slice(1) }))],
  ["with another horizon", editNote("configuration", (note) => ({ ...note, horizon: 9 }))],
  [
    "with a step of zero",
    editNote("dataset", (note) => ({
      ...note,
      grid: { ...note.grid, step: { unit: "day", size: 0 } },
    })),
  ],
])("a file that is %s is refused by name", async (_, content) => {
  await expectError(
    loadModel(write("bad.safetensors", content)),
    "MODEL_FILE_INVALID",
    /bad\.safetensors/,
  );
});

const recent = await network({ to: 30 });

/** A damaged file may be refused or still forecast, but only ever with a coded error. */
async function expectSurvived(content) {
  try {
    const model = await loadModel(write("damaged.safetensors", content));
    await model.forecast(recent).finally(() => model.close());
  } catch (error) {
    expect(error).toBeInstanceOf(IndeqsError);
    expect(error.code, error.message).not.toBe("INTERNAL");
  }
}

test("no change of a few bytes crashes the reader", async () => {
  const changes = fc.array(fc.tuple(fc.nat(bytes.length - 1), fc.nat(255)), { maxLength: 3 });
  const property = fc.asyncProperty(changes, (changes) => {
    const damaged = Buffer.from(bytes);
    for (const [place, byte] of changes) damaged[place] = byte;
    return expectSurvived(damaged);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test("no number in the metadata, however large or small, crashes or hangs the reader", async () => {
  const NUMBER = /(?<=[:,[]|^)-?\d[\d.e-]*/g;
  const { __metadata__: original } = splitModelFile(bytes).header;
  for (const [name, text] of Object.entries(original)) {
    for (const { index, 0: number } of text.matchAll(NUMBER)) {
      for (const value of [0, -1, 100_000, 4e9]) {
        const changed = text.slice(0, index) + value + text.slice(index + number.length);
        await expectSurvived(withMetadata(bytes, (metadata) => (metadata[name] = changed)));
      }
    }
  }
});

test("equal runs give equal bytes", async () => {
  expect((await bytesOf(await quickModel())).equals(bytes)).toBe(true);
});

test("a file from a later version is refused as too new", async () => {
  const later = withMetadata(bytes, (metadata) => (metadata.formatVersion = "99"));
  await expectError(loadModel(write("later.safetensors", later)), "MODEL_FILE_TOO_NEW");
});

test.each(["default", "paper"])("a %s model of format 1 forecasts as it did", async (name) => {
  const fixture = (extension) => join(ROOT, "test/fixtures/format-1", `${name}.${extension}`);
  const model = await loadModel(fixture("safetensors"));
  const saved = JSON.parse(readFileSync(fixture("json"), "utf8"));
  const found = await fixtureResults(model);
  expect(found).toEqual(saved.map((value) => expect.closeTo(value, 2)));
});
