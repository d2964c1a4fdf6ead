import { once } from "node:events";
import { existsSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { loadModel } from "../../src/index.js";
import { expectClose } from "../support/expect.js";
import { parseCsv, workspace } from "../support/files.js";
import { EDGES, flow, iso, mean, NODES, noise, PRESETS, rows, small } from "../support/network.js";

const { indeqs, start, path, read, write } = workspace();
const day = (step) => iso(24 * step).slice(0, 10);
const value = (step, node) => (step === 197 && node === 0 ? -1 : flow(step, node));
write("flow.csv", rows({ time: day, value }));
write("edges.csv", [["from", "to"], ...EDGES]);
const TRAIN = "train flow.csv --edges edges.csv";

describe.each(PRESETS)("from a CSV to a forecast, %s preset", (preset) => {
  const model = `${preset}.safetensors`;
  let training;
  beforeAll(async () => {
    write(`${preset}.json`, JSON.stringify(small(preset, { horizon: 9 })));
    training = await indeqs(
      `${TRAIN} --config ${preset}.json --horizon 3 --quantiles 0.05,0.95 --set model.hidden=6 --missing -1 --out ${model}`,
    );
  });

  test("train says what it chose, and scores the test split beside persistence", () => {
    expect(training.status).toBe(0);
    expect(training.stderr).toMatch(/horizon=3[^]*hidden=6[^]*Finished after 8 updates/);
    expect(training.stdout).toMatch(/32 windows[^]*\nmodel +\d.*\npersistence +\d/);
  });

  test("recent rows give dated forecasts past the end of the data, whatever TZ is", async () => {
    write("recent.csv", rows({ from: 194, time: day, value }));
    const { status, stdout, stderr } = await indeqs(`forecast ${model} recent.csv`, {
      TZ: "Pacific/Auckland",
    });
    expect([status, stderr]).toEqual([0, ""]);
    expect(stdout.split("\n")[0]).toBe("node,origin,time,forecast,q0.05,q0.95,lastReading,status");
    expect(parseCsv(stdout)).toMatchObject(
      NODES.flatMap((node) =>
        [200, 201, 202].map((step) => ({ node, origin: day(199), time: day(step), status: "ok" })),
      ),
    );
    await indeqs(`forecast ${model} flow.csv --out whole.csv`, { TZ: "America/Denver" });
    expect(read("whole.csv")).toBe(stdout);
  });

  test("evaluate exports the forecasts that it scores, and forecast repeats them", async () => {
    const scores = JSON.parse(
      (await indeqs(`evaluate ${model} flow.csv --json --forecasts scored.csv`)).stdout,
    );
    const scored = parseCsv(read("scored.csv"));
    expect(Object.keys(scored[0]).join()).toBe("node,origin,time,forecast,q0.05,q0.95,actual");
    expect(scores).toMatchObject({
      count: scored.length,
      byLead: { length: 3 },
      byNode: { length: 4 },
      baselines: { persistence: { count: scored.length } },
    });
    expect(scores.mae).toBeCloseTo(
      mean(scored.map(({ forecast, actual }) => Math.abs(forecast - actual))),
      6,
    );

    write("then.csv", rows({ from: 175, to: 181, time: day }));
    const values = (table) =>
      table.filter(({ origin }) => origin === day(180)).map(({ forecast }) => Number(forecast));
    const then = values(parseCsv((await indeqs(`forecast ${model} then.csv`)).stdout));
    expect(then).toHaveLength(12);
    expectClose(then, values(scored));
  });
});

test("evaluate and info print tables, or JSON", async () => {
  expect((await indeqs(`evaluate default.safetensors flow.csv --from ${day(170)}`)).stdout).toMatch(
    /22 windows[^]*MAE by lead.*coverage[^]*node.*skill/,
  );
  expect((await indeqs("info paper.safetensors")).stdout).toMatch(/step +1d[^]*field=full/);
  expect(JSON.parse((await indeqs("info paper.safetensors --json")).stdout)).toMatchObject({
    nodes: NODES,
    edges: 3,
  });
  expect(JSON.parse((await indeqs("info --json")).stdout)).toMatchObject({
    devices: expect.arrayContaining([expect.objectContaining({ backend: "cpu" })]),
    formatVersion: 1,
  });
});

test("the table of scores has the median node's NSE, which the nodes' sizes do not flatter", async () => {
  const line = "evaluate default.safetensors flow.csv";
  const { byNode } = JSON.parse((await indeqs(`${line} --json`)).stdout);
  const middle = byNode
    .map(({ nse }) => nse)
    .sort((first, second) => first - second)
    .slice(1, 3);
  const [header, model] = (await indeqs(line)).stdout
    .split("\n")
    .slice(2)
    .map((row) => row.split(/ {2,}/));
  expect(Number(model[header.indexOf("median NSE")]) / mean(middle)).toBeCloseTo(1, 2);
});

test("a sound forecast with a report prints nothing, so that cron sends no mail", async () => {
  expect(await indeqs("forecast default.safetensors flow.csv --out f.csv --report f.html")).toEqual(
    { status: 0, stdout: "", stderr: "" },
  );
  expect(read("f.html")).toContain(`A forecast from ${day(199)}`);
});

test("covariates, attributes and refit go through the flags", async () => {
  write("rain.csv", rows({ to: 24 * 205, nodes: ["rain"], value: noise }));
  write("heat.csv", rows({ time: day, value: noise }));
  write(
    "areas.csv",
    NODES.map((node, area) => ({ node, area })),
  );
  const covariates = "--covariate heat=heat.csv --future-covariate rain=rain.csv";
  const training = await indeqs(
    `${TRAIN} --config default.json ${covariates} --aggregate rain=sum --attributes areas.csv --horizon 2 --refit --updates 3 --out wet.safetensors --report wet.html`,
  );
  expect(training).toMatchObject({ status: 0, stdout: "" });
  expect(training.stderr).toMatch(/wet.html will not be written[^]*after 3 updates/);
  expect(existsSync(path("wet.html"))).toBe(false);
  const { stdout } = await indeqs(
    `forecast wet.safetensors flow.csv ${covariates} --at 36h,2d --origin ${day(190)} --max-age 1d`,
  );
  expect(parseCsv(stdout).slice(0, 2)).toMatchObject([
    { time: iso(24 * 191.5), status: "ok" },
    { time: day(192) },
  ]);
});

test("simulate writes files that train reads", async () => {
  expect(
    (await indeqs("simulate --edges edges.csv --resolution 2 --steps 150 --seed 1 --out made/here"))
      .status,
  ).toBe(0);
  const { status, stderr } = await indeqs(
    "train made/here/readings.csv --edges made/here/edges.csv --config default.json --out made/model.safetensors",
  );
  expect([status, stderr]).toEqual([0, expect.stringContaining("7 nodes, 6 edges, step 1")]);
});

test("the demo beats persistence", async () => {
  const { status, stdout } = await indeqs("demo");
  const mae = (name) => Number(new RegExp(`^${name} +(\\S+)`, "m").exec(stdout)[1]);
  expect(status).toBe(0);
  expect(mae("model")).toBeLessThan(0.7 * mae("persistence"));
});

test("Ctrl-C saves the best model so far and exits with 130", async () => {
  const { child, done } = start(
    `${TRAIN} --config default.json --updates 1000000000 --set training.patience=0 --out stopped.safetensors`,
  );
  while (!String(await once(child.stderr, "data")).includes("windows/s"));
  child.kill("SIGINT");
  expect(await done).toMatchObject({
    status: 130,
    stdout: "",
    stderr: expect.stringContaining("Saved stopped.safetensors"),
  });
  expect((await loadModel(path("stopped.safetensors"))).info.training.stopped).toBe("cancelled");
});

test("a closed pipe is no failure", async () => {
  const { child, done } = start("forecast default.safetensors flow.csv");
  child.stdout.destroy();
  expect(await done).toMatchObject({ status: 0, stderr: "" });
});

test("users' text stays text in CSV and in the terminal", async () => {
  const nodes = ["=1+1", "@x,y", "red\u001b[31m", "-5"];
  write("odd.csv", rows({ nodes }));
  write("none.csv", "from,to\n");
  await indeqs("train odd.csv --edges none.csv --config default.json --out odd.safetensors");
  const ids = parseCsv((await indeqs("forecast odd.safetensors odd.csv")).stdout).map(
    ({ node }) => node,
  );
  expect(new Set(ids)).toEqual(new Set(["'=1+1", "'@x,y", "red\u001b[31m", "-5"]));
  const { stdout } = await indeqs("evaluate odd.safetensors odd.csv");
  expect(stdout).toContain("red\\u001b[31m");
  expect(stdout).not.toContain("\u001b");
});
