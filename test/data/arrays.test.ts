import fc from "fast-check";
import { zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { loadDataset } from "../../src/data/index.js";
import { IndeqsError } from "../../src/errors.js";
import { file, forModel, prepare, range, read, SEEDED } from "./support.js";

function npy(type: string, shape: number[], data: ArrayBufferView, fortran = false) {
  const header = `{'descr': '${type}', 'fortran_order': ${fortran ? "True" : "False"}, 'shape': (${shape.join(", ")}), }`;
  return Buffer.concat([
    Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header.padEnd(117)}\n`, "latin1"),
    new Uint8Array(data.buffer),
  ]);
}

function npz(array: Uint8Array, level: 0 | 6 = 6) {
  return file(zipSync({ "other.npy": array, "data.npy": array }, { level }), "data.npz");
}

const VALUES = [1, 2, 3, 4, 5, 6];
const plain = npy("<f8", [3, 2], Float64Array.from(VALUES));

describe("NPZ", () => {
  test.each(
    Object.entries({
      deflated: npz(plain),
      stored: npz(plain, 0),
      npy: file(plain, "data.npy"),
      uint16: npz(npy("<u2", [3, 2, 1], Uint16Array.from(VALUES))),
      int64: npz(npy("<i8", [3, 2], BigInt64Array.from(VALUES, BigInt))),
      float16: npz(
        npy("<f2", [3, 2], Uint16Array.of(0x3c00, 0x4000, 0x4200, 0x4400, 0x4500, 0x4600)),
      ),
      "big-endian": npz(
        npy(
          ">i2",
          [3, 2],
          Uint16Array.from(VALUES, (value) => value << 8),
        ),
      ),
      "Fortran order": npz(npy("|u1", [3, 2], Uint8Array.of(1, 3, 5, 2, 4, 6), true)),
      channels: npz(
        npy("<f4", [3, 2, 2], Float32Array.from(VALUES.flatMap((value) => [value, 99]))),
      ),
    }),
  )("%s", async (_, readings) => {
    const { nodes, readings: series } = await loadDataset({ readings });
    expect([nodes, [...series.values], [...series.times]]).toEqual([
      ["0", "1"],
      [1, 3, 5, 2, 4, 6],
      [0, 1, 2],
    ]);
  });

  test("a table has no other channel", async () => {
    const files = file("time,A\n0,1\n1,2\n");
    await expect(loadDataset({ readings: { files, channel: 1 } })).rejects.toThrow(/is a table/);
  });

  test("another channel can be a covariate", async () => {
    const files = npz(npy("<f8", [3, 1, 2], Float64Array.from(VALUES)));
    const { input } = await prepare({
      readings: files,
      covariates: { speed: { files, channel: 1 } },
    });
    expect([...input.past[0].values]).toEqual([2, 4, 6]);
  });

  test.each(
    Object.entries({
      text: file("time,A\n", "data.npz"),
      truncated: file(zipSync({ "data.npy": plain }).subarray(0, 80), "data.npz"),
      "too few values": npz(npy("<f8", [3e6, 2], Float64Array.from(VALUES))),
      "one dimension": npz(npy("<f8", [6], Float64Array.from(VALUES))),
      complex: npz(npy("<c8", [3, 1], Float32Array.from(VALUES))),
    }),
  )("refuses %s", async (_, readings) => {
    await expect(loadDataset({ readings })).rejects.toMatchObject({ code: "INVALID_NPZ" });
  });

  test.each([
    ["steps", [2e7, 1]],
    ["nodes", [1, 2e6]],
    ["values", [1e6, 100, 3]],
  ])("a shape with too many %s is refused from its header", async (limit, shape) => {
    const readings = npz(npy("|u1", shape, Uint8Array.from(VALUES)));
    await expect(loadDataset({ readings })).rejects.toMatchObject({ details: { limit } });
  });

  test("is known by its bytes, whatever its name", async () => {
    for (const bytes of [plain, zipSync({ "data.npy": plain })])
      expect((await loadDataset({ readings: file(bytes, "download") })).nodes).toEqual(["0", "1"]);
  });

  test("a damaged file gives data or a coded error", async () => {
    const originals = [
      plain,
      zipSync({ "data.npy": plain }),
      zipSync({ "data.npy": plain }, { level: 0 }),
    ];
    const damage = fc.tuple(fc.constantFrom(...originals), fc.noBias(fc.nat()), fc.nat(255));
    const property = fc.asyncProperty(damage, async ([original, place, byte]) => {
      const bytes = original.with(place % original.length, byte);
      await loadDataset({ readings: file(bytes, "data.npz") }).then(
        ({ nodes }) => expect(nodes.length).toBeGreaterThan(0),
        (error) => expect(error).toBeInstanceOf(IndeqsError),
      );
    });
    await fc.assert(property, { ...SEEDED, numRuns: 300 });
  });

  test.each([
    [3e9, "LIMIT_EXCEEDED"],
    [64, "INVALID_NPZ"],
  ])("a stated size of %i is not unpacked past", async (size, code) => {
    const archive = Buffer.from(zipSync({ "data.npy": plain }));
    archive.writeUInt32LE(size, 22);
    await expect(loadDataset({ readings: file(archive, "data.npz") })).rejects.toMatchObject({
      code,
    });
  });
});

describe("start", () => {
  const options = {
    readings: npz(plain),
    start: "2016-07-01T00:00",
    every: "5min",
    timezone: "Asia/Tokyo",
    missing: 3,
  };

  test("is reused, with the other options, for the same array only", async () => {
    const model = await prepare(options);
    const again = await forModel(model, { readings: options.readings });
    expect(again.input).toEqual(model.input);
    expect(again.timeline.format(2)).toBe("2016-07-01T00:10:00+09:00");
    const readings = npz(npy("<f8", [3, 2], Float64Array.of(1, 2, 3, 4, 5, 7)));
    await expect(forModel(model, { readings })).rejects.toMatchObject({ code: "START_REQUIRED" });
    const later = await forModel(model, { readings, start: "2016-08-01", every: "5min" });
    expect(later.timeline.format(1)).toBe("2016-08-01T00:05:00+09:00");
  });

  test("goes with every", async () => {
    await expect(prepare({ ...options, every: undefined })).rejects.toMatchObject({
      code: "INVALID_OPTION",
    });
    await expect(prepare({ ...options, start: undefined })).rejects.toMatchObject({
      code: "START_REQUIRED",
    });
  });

  test("counts calendar months", async () => {
    expect(
      await read({
        readings: { values: [1, 2, 3], nodes: ["A"] },
        start: "2024-01-31",
        every: "1mo",
      }),
    ).toEqual(["A 2024-01-31 1", "A 2024-02-29 2", "A 2024-03-31 3"]);
  });
});

describe("arrays in memory", () => {
  test("are left as they were", async () => {
    const values = Float64Array.of(1, -999, 3);
    await loadDataset({ readings: { values, nodes: ["A"] } });
    expect([...values]).toEqual([1, -999, 3]);
  });

  test.each([
    ["INVALID_ARRAY", { values: [1, 2, 3], nodes: ["A", "B"] }],
    ["INVALID_NUMBER", { values: [1, Infinity], nodes: ["A"] }],
    ["INVALID_TIME", { values: [1, 2], nodes: ["A"], times: [0, NaN] }],
  ])("%s", async (code, readings) => {
    await expect(loadDataset({ readings })).rejects.toMatchObject({ code });
  });

  test("100,000 nodes share one clock, and timers fire meanwhile", async () => {
    let ticks = 0;
    const timer = setInterval(() => ticks++, 1);
    const nodes = range(100_000);
    const edges = nodes.slice(1).map((node): [number, number] => [node, node >> 1]);
    const { input, dataset } = await prepare({
      readings: { values: new Float32Array(1_000_000), nodes },
      edges,
    });
    clearInterval(timer);
    expect([input.readings.times.length, dataset.edges.length]).toEqual([10, 99_999]);
    expect(input.readings.values.buffer).toBe(dataset.readings.values.buffer);
    expect(ticks).toBeGreaterThan(3);
  }, 30_000);
});

test("an NPZ file with a changed value is refused", async () => {
  const bytes = Buffer.from(zipSync({ "data.npy": plain }, { level: 0 }));
  bytes[bytes.indexOf(plain) + plain.length - 3] ^= 1;
  await expect(loadDataset({ readings: file(bytes, "data.npz") })).rejects.toThrow(/checksum/);
});
