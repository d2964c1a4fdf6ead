import { cpSync, existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkModelOutput } from "../../src/cli/outputs.js";
import { platformName } from "../../src/native/platform.js";
import { ROOT, workspace } from "../support/files.js";
import { EDGES, quickModel, rows } from "../support/network.js";

const { indeqs, node, path, read, write } = workspace();
write("flow.csv", rows());
write("edges.csv", [["from", "to"], ...EDGES]);
write("typo.csv", "from,to\na,c\nc,e\n");
write("two.csv", "time,node,`up`,down\n0,a,1,2\n");
symlinkSync("flow.csv", path("link.csv"));
const TRAIN = "train flow.csv --edges edges.csv --out m.safetensors";

test.each([
  ["", /Usage/],
  ["trian", /Did you mean train/],
  [
    "train flow.csv --out m.safetensors",
    /--edges[^]*Example:\n {2}indeqs train .*--edges edges.csv/,
  ],
  [`${TRAIN} --threads many`, /Expected a number/],
  [`${TRAIN} --set model.hidden`, /name=value/],
  [`${TRAIN} --set model.hiden=8`, /"model.hidden".*CONFIG_UNKNOWN_KEY/],
  [`${TRAIN} --lookback 0`, /lookback.*CONFIG_INVALID/],
  [`${TRAIN} --config nowhere.yaml`, /nowhere.yaml.*FILE_NOT_FOUND/],
  [`${TRAIN} --device tpu`, /cuda/],
  [`${TRAIN} --edges typo.csv`, /typo.csv, line 3.*set --keep-ungauged.*UNKNOWN_NODE/],
  [`${TRAIN} --threads 0`, /Option --threads.*INVALID_OPTION/],
  ["train two.csv --edges edges.csv --out m.safetensors", /"`up`".*with --value-column/],
  ["train nowhere.csv --edges edges.csv --out no/such/folder", /OUTPUT_UNWRITABLE/],
  [`${TRAIN} --out flow.csv`, /also an input/],
  [`${TRAIN} --out link.csv`, /also an input/],
  ["forecast m.safetensors link.csv --out flow.csv", /also an input/],
  [`${TRAIN} --report m.safetensors`, /named for two outputs/],
  [`${TRAIN} --out -`, /needs a file's name/],
  ["forecast flow.csv flow.csv", /does not start as safetensors.*MODEL_FILE_INVALID/],
])("`indeqs %s` exits with 2 and no stack trace", async (line, message) => {
  const { status, stdout, stderr } = await indeqs(line);
  expect({ status, stdout, stderr }).toEqual({
    status: 2,
    stdout: "",
    stderr: expect.stringMatching(message),
  });
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(existsSync(path("m.safetensors"))).toBe(false);
});

test("a model may replace only a model or an empty file", async () => {
  await (await quickModel()).save(path("old.safetensors"));
  for (const file of [path("old.safetensors"), path("new"), write("empty", "")])
    await checkModelOutput(file);
  await expect(checkModelOutput(path("two.csv"))).rejects.toThrow(/not a model/);
});

test("`forecast --out -` writes to standard output", async () => {
  await (await quickModel()).save(path("piped.safetensors"));
  const { stdout } = await indeqs("forecast piped.safetensors flow.csv --out -");
  expect([stdout.slice(0, 11), existsSync(path("-"))]).toEqual(["node,origin", false]);
});

test("simulate leaves a user's own edges.csv alone, unless told to overwrite it", async () => {
  mkdirSync(path("mine"));
  write("mine/edges.csv", "from,to\nweir,town\n");
  expect(await indeqs("simulate --steps 10 --out mine")).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/edges.csv: it exists.*--overwrite/),
  });
  expect([readdirSync(path("mine")), read("mine/edges.csv")]).toEqual([
    ["edges.csv"],
    "from,to\nweir,town\n",
  ]);
  await indeqs("simulate --steps 10 --out mine --overwrite");
  expect(read("mine/edges.csv")).toMatch(/^from,to,weight\nn/);
});

test("without its binary, the error gives the platform, the loader's message and the remedy", async () => {
  for (const name of ["dist", "package.json"])
    cpSync(join(ROOT, name), path(`bare/${name}`), { recursive: true });
  const { status, stderr } = await node(["bare/dist/bin/indeqs.js", "info"]).done;
  expect(status).toBe(1);
  expect(stderr).toMatch(
    new RegExp(`${platformName()}.*Cannot find module.*npm run build.*NATIVE_MISSING`),
  );
});
