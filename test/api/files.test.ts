import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { writeAtomically } from "../../src/files.js";
import { expectError } from "../support/expect.js";
import { workspace } from "../support/files.js";
import { quickModel } from "../support/network.js";

// A folder named `full` stands for a full disk.
vi.mock("node:fs/promises", async (importOriginal) => {
  const original = await importOriginal();
  const statfs = async (folder) => ({
    ...(await original.statfs(folder)),
    ...(folder.endsWith("full") && { blocks: 1, bavail: 0 }),
  });
  return { ...original, statfs };
});

const { path, read, write } = workspace();

/** A link, beside `folder`, to a file in it. */
function linkInto(folder) {
  mkdirSync(path(folder));
  symlinkSync(write(`${folder}/model`, ""), path(`${folder}.link`));
  return path(`${folder}.link`);
}

test("a write that fails half way leaves the old file, and nothing beside it", async () => {
  mkdirSync(path("out"));
  function* failing() {
    yield "half";
    throw new Error("no space left");
  }
  await expectError(
    writeAtomically(write("out/kept.csv", "whole"), failing()),
    "WRITE_FAILED",
    /no space left/,
  );
  expect([read("out/kept.csv"), readdirSync(path("out"))]).toEqual(["whole", ["kept.csv"]]);
  await expectError(writeAtomically(path("out"), ["text"]), "OUTPUT_UNWRITABLE");
});

test("a run is refused if its checkpoint, or its model through a link, would lie on a full disk", async () => {
  const run = (modelFile, checkpoint) =>
    quickModel("default", { modelFile, checkpoint: path(checkpoint) });
  await expectError(run(linkInto("full"), "run"), "OUTPUT_UNWRITABLE", /full\.link.* 0\.0 MB free/);
  await expectError(run(path("model"), "full/run"), "OUTPUT_UNWRITABLE", /full.run.* 0\.0 MB free/);
  expect((await run(linkInto("roomy"), "run")).report.stopped).toBe("finished");
});
