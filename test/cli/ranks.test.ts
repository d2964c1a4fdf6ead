import { execFileSync, spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { launch } from "../../src/machine/launcher.js";
import { native } from "../../src/native/load.js";
import { expectClose } from "../support/expect.js";
import { ROOT, splitModelFile, workspace } from "../support/files.js";
import { EDGES, flow, noise, rows, small } from "../support/network.js";

const { folder, path, write, indeqs } = workspace();
const gaps = (step, node) => (noise(step, node + 9) < 0.3 ? null : flow(step, node));
write("readings.csv", rows({ value: gaps }));
write("other.csv", rows());
write("edges.csv", [["from", "to"], ...EDGES]);
write(
  "small.json",
  JSON.stringify(
    small("default", { quantiles: [0.1, 0.9], training: { updates: 30, batchSize: 7 } }),
  ),
);

const DATA = "readings.csv --edges edges.csv --config small.json";
const train = (out, more = "") => `train ${DATA} --out ${out} ${more}`;

function modelIn(name) {
  const { header, weights } = splitModelFile(readFileSync(path(name)));
  const values = [...new Float32Array(new Uint8Array(weights).buffer)];
  return { values, training: JSON.parse(header.__metadata__.training) };
}

test.each([
  [{}, { rank: 0, count: 1 }],
  [
    { SLURM_NTASKS: "8", SLURM_PROCID: "0" },
    { rank: 0, count: 1 },
  ],
  [
    { SLURM_STEP_NUM_TASKS: "8", SLURM_PROCID: "5", SLURM_LOCALID: "1" },
    { rank: 5, count: 8, localRank: 1 },
  ],
  [
    { PMI_SIZE: "4", PMI_RANK: "3", SLURM_STEP_NUM_TASKS: "4", SLURM_LOCALID: "1" },
    { rank: 3, count: 4, localRank: 1 },
  ],
  [
    {
      OMPI_COMM_WORLD_SIZE: "6",
      OMPI_COMM_WORLD_RANK: "4",
      SLURM_STEP_NUM_TASKS: "2",
      SLURM_PROCID: "1",
    },
    { rank: 4, count: 6 },
  ],
])("the environment %j is read as %j", (env, place) => {
  expect(launch(env)).toMatchObject(place);
});

describe("as one of several processes that are not joined", () => {
  const as = (rank, more) => ({ SLURM_STEP_NUM_TASKS: "2", SLURM_PROCID: String(rank), ...more });

  test("train refuses, and gives the command that builds MPI in", async () => {
    const { status, stderr } = await indeqs(train("refused"), as(1));
    expect([status, stderr]).toEqual([2, expect.stringContaining("npm run build:mpi")]);
    expect(existsSync(path("refused"))).toBe(false);
  });

  test("other commands run on the first alone, unless the processes are separate jobs", async () => {
    const outputs = await Promise.all(
      [as(0), as(1), as(1, { INDEQS_MPI: "0" })].map((env) => indeqs("check readings.csv", env)),
    );
    expect(outputs.map(({ status, stdout }) => [status, stdout !== ""])).toEqual([
      [0, true],
      [0, false],
      [0, true],
    ]);
  });
});

describe.runIf(process.env.INDEQS_TEST_MPI)("under Open MPI", { timeout: 300_000 }, () => {
  /** Starts a rank for each command line. */
  function mpirun(...lines) {
    const programs = lines.flatMap((line) => [
      ":",
      "-n",
      "1",
      process.execPath,
      join(ROOT, "dist/bin/indeqs.js"),
      ...line.split(" ").filter(Boolean),
    ]);
    const options = [
      "--oversubscribe",
      "--bind-to",
      "none",
      "--mca",
      "btl",
      "self,vader",
      "--mca",
      "mpi_yield_when_idle",
      "1",
      ...(process.getuid() === 0 ? ["--allow-run-as-root"] : []),
    ];
    const child = spawn("mpirun", [...options, ...programs.slice(1)], { cwd: folder });
    let output = "";
    for (const stream of [child.stdout, child.stderr])
      stream.on("data", (text) => (output += text));
    const ranks = () =>
      execFileSync("pgrep", ["-P", String(child.pid)], { encoding: "utf8" })
        .trim()
        .split("\n")
        .map(Number);
    const done = new Promise((resolve) =>
      child.on("close", (status) => resolve({ status, output })),
    );
    return { ranks, done };
  }
  const among = (count, line) => mpirun(...Array(count).fill(line));
  const succeeded = async (run) => {
    const { status, output } = await run.done;
    expect(status, output).toBe(0);
    return output;
  };

  test("the library has MPI", () => {
    expect(native().joinWorld).toBeTypeOf("function");
  });

  test.each([
    [2, ""],
    [3, ""],
    [3, "--set training.batchSize=2"],
    ...(process.env.INDEQS_TEST_GPU ? [[2, `--device ${process.env.INDEQS_TEST_GPU}`]] : []),
  ])("%i ranks give the model of one process, and one of them prints %s", async (count, more) => {
    await indeqs(train("one", more));
    const output = await succeeded(among(count, train("many", more)));
    expect(output.match(/Saved many|Scores of/g)).toEqual(["Saved many", "Scores of"]);
    const [one, many] = ["one", "many"].map(modelIn);
    expectClose(many.values, one.values, 3);
    expect(many.training.validationMae).toBeCloseTo(one.training.validationMae, 4);
    expect(many.training.solver).toEqual(one.training.solver);
  });

  test("a time limit and early stopping end all ranks together", async () => {
    const endless = "--set training.updates=1000000";
    expect(await succeeded(among(3, train("timed", `${endless} --max-time 1s`)))).toMatch(
      /Finished|Stopped early/,
    );
    const overfits = `${endless} --split 0.15,0.4,0.45 --set training.members=2 --set training.patience=1`;
    expect(await succeeded(among(2, train("early", overfits)))).toMatch(/Stopped early/);
  });

  test.each(["SIGKILL", "SIGTERM"])(
    "%s to one rank ends the job, which resumes on other ranks",
    async (signal) => {
      const line = (out) =>
        train(out, "--set training.updates=2000 --set training.patience=0 --checkpoint-every 20ms");
      const run = among(2, line(signal));
      while (!existsSync(path(`${signal}.checkpoint`))) await sleep(10);
      process.kill(run.ranks()[1], signal);
      expect((await run.done).status).not.toBe(0);
      expect(existsSync(path(signal))).toBe(signal === "SIGTERM");

      expect(await succeeded(among(3, `${line(signal)} --resume`))).toContain("Continuing");
      await indeqs(line("unbroken"));
      const [resumed, unbroken] = [signal, "unbroken"].map((name) => modelIn(name).training);
      expect(resumed.updates).toBe(2000);
      // Rounding grows over a long run.
      expect(resumed.validationMae / unbroken.validationMae).toBeCloseTo(1, 0.7);
    },
  );

  test.each([
    [train("no").replace("readings", "other"), /Ranks 0 and 1 differ in their data/g],
    [train("no", "--seed 9"), /Ranks 0 and 1 differ in training.seed/g],
    [train("no").replace("readings", "absent"), /On rank 1: .*absent.csv/g],
  ])("a second rank with `%s` is refused at the start, once", async (line, message) => {
    const { status, output } = await mpirun(train("no"), line).done;
    expect([status, output.match(message)?.length, existsSync(path("no"))]).toEqual([2, 1, false]);
  });

  test("divergence ends all ranks, and the first keeps the last good model", async () => {
    const explosive =
      "--set training.updates=400 --set training.learningRate=0.5 --set training.weightDecay=20 --set training.warmup=0.9 --set training.patience=0";
    const { status, output } = await among(2, train("diverged", explosive)).done;
    expect([status, output.match(/TRAINING_DIVERGED/g).length]).toEqual([1, 1]);
    expect(modelIn("diverged").training.stopped).toBe("diverged");
  });

  test("compare shares its runs, and finds what one process does", async () => {
    const line = `compare ${DATA} --variants true,absent --seeds 2 --set training.shards=2`;
    await indeqs(`${line} --study one.json`);
    await succeeded(among(3, `${line} --study many.json`));
    const errors = (name) =>
      JSON.parse(readFileSync(path(name), "utf8")).runs.map(({ scores }) => scores.mae);
    expect(errors("many.json")).toEqual(errors("one.json"));
    expect(errors("many.json")).toHaveLength(4);
  });
});
