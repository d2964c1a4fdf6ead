import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { beforeAll, describe, expect, test } from "vitest";
import { program } from "../src/cli/program.js";
import { loadDataset } from "../src/index.js";
import { COMMAND, GIVEN, writeExampleFiles } from "./support/examples.js";
import { ROOT, workspace } from "./support/files.js";
import { quickModel } from "./support/network.js";

const source = (name) => readFileSync(join(ROOT, name), "utf8");
const blocks = (page, language) =>
  Array.from(source(page).matchAll(/^```(\w*)\n([^]*?)^```/gm))
    .filter(([, kind]) => kind === language)
    .map(([, , code]) => code);
const PAGES = [
  "README.md",
  ...readdirSync(join(ROOT, "docs")).map((name) => `docs/${name}`),
].filter((name) => name.endsWith(".md"));

/** Blocks that call the command. The others install, build, benchmark or need a cluster. */
const commands = (page) => blocks(page, "sh").filter((code) => /^indeqs /m.test(code));

/** The pages that are followed from the top, and so are given no model, with what they print. */
const WALKS = {
  "README.md": /node,origin,time,forecast[^]*lastReading/,
  "docs/river.md": /^d,2022-08-10,2022-08-15,.*,ok$/m,
  "docs/roads.md": /^A9-103,.*,ok$[^]*A9-101/m,
  "docs/api.md": /It needs 14 steps[^]*\[ 4 \] \[ 2 \]/,
};

/** A folder with the examples' files, and a way to run a shell script in it. */
function exampleFolder({ hasModel }) {
  const files = workspace();
  beforeAll(async () => {
    writeExampleFiles(files);
    if (!hasModel) return;
    const data = loadDataset({
      readings: files.path("discharge.csv"),
      edges: files.path("edges.csv"),
    });
    await (await quickModel("default", {}, data)).save(files.path("river.safetensors"));
  });
  const shell = (lines) =>
    promisify(execFile)("bash", ["-ec", [COMMAND, ...lines].join("\n")], { cwd: files.folder });
  return { ...files, shell };
}

describe.each(Object.keys(WALKS))("%s", (page) => {
  const { path, shell, write } = exampleFolder({ hasModel: false });
  test("runs from top to bottom", async () => {
    // The README makes its own.
    if (page === "README.md") rmSync(path("edges.csv"));
    write("roads.yaml", blocks(page, "yaml").join(""));
    write("page.mjs", blocks(page, "ts").join(""));
    expect((await shell([...commands(page), `"${process.execPath}" page.mjs`])).stdout).toMatch(
      WALKS[page],
    );
  });
});

const OTHERS = PAGES.filter((page) => !(page in WALKS));

describe.each(OTHERS.filter((page) => commands(page).length > 0))("%s", (page) => {
  const { shell } = exampleFolder({ hasModel: true });
  test("its commands run", async () => {
    expect((await shell([...commands(page), "echo finished"])).stdout).toMatch(/finished\n$/);
  });
});

describe.each(OTHERS.filter((page) => blocks(page, "ts").length > 0))("%s", (page) => {
  const { node, write } = exampleFolder({ hasModel: true });
  test("its TypeScript runs", async () => {
    const script = write("page.mjs", [GIVEN, ...blocks(page, "ts")].join("\n"));
    expect(await node([script]).done).toMatchObject({ status: 0, stderr: "" });
  });
});

describe("--help", () => {
  const { indeqs, shell } = exampleFolder({ hasModel: true });
  test.each(program.commands.map((command) => command.name()))(
    "the example of %s runs",
    async (name) => {
      const [, example] = (await indeqs(`${name} --help`)).stdout.split("Example:\n");
      expect(example).toContain(`indeqs ${name} `);
      await shell([example]);
    },
  );
});

test.each(PAGES)("the npm scripts and the programs that %s names exist", (page) => {
  const named = (pattern) => source(page).match(pattern) ?? [];
  const { scripts } = JSON.parse(source("package.json"));
  expect([
    ...named(/(?<=npm run )[\w:]+/g).filter((name) => !(name in scripts)),
    ...named(/\b(benches|scripts)\/[\w/-]+\.\w+/g).filter((name) => !existsSync(join(ROOT, name))),
  ]).toEqual([]);
});
