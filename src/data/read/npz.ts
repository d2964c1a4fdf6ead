import { promisify } from "node:util";
import { constants, inflateRaw } from "node:zlib";
import { parse } from "npyjs";
import { IndeqsError } from "../../errors.js";
import type { Input } from "../formats/input.js";
import { listMembers, unpackMember } from "../formats/zip.js";
import { checkLimit } from "../limits.js";
import { errorAt, listNames } from "../place.js";
import { rowNumbers, toNumbers } from "./array.js";
import type { Block } from "./block.js";

/** An NPY header is no longer than this. */
const HEADER_BYTES = 4096;

/** Refuses an array whose header gives a shape past a limit. */
function checkShape(file: string, bytes: Buffer): void {
  const shape = /'shape':\s*\((.*?)\)/.exec(bytes.toString("latin1", 0, HEADER_BYTES))?.[1];
  const [rows = 1, nodes = 1, channels = 1] = shape?.match(/\d+/g)?.map(Number) ?? [];
  checkLimit("steps", rows, `${file}: rows`);
  checkLimit("nodes", nodes, `${file}: nodes`);
  checkLimit("values", rows * nodes * channels, `${file}: values`);
}

/** The bytes of the archive's array `data`, or of its only array. */
async function unpack(file: string, archive: Buffer): Promise<Buffer> {
  const arrays = listMembers(archive).filter(({ name }) => name.endsWith(".npy"));
  const entry = arrays.length === 1 ? arrays[0] : arrays.find(({ name }) => name === "data.npy");
  if (!entry) {
    const found =
      arrays.length > 0 ? `, only ${listNames(arrays.map(({ name }) => name.slice(0, -4)))}` : "";
    throw errorAt({ file }, "INVALID_NPZ", `there is no array named "data"${found}.`);
  }
  if (entry.deflated) {
    const stored = entry.chunks.reduce((sum, { length }) => sum + length, 0);
    const start = Buffer.concat(entry.chunks, Math.min(stored, HEADER_BYTES));
    checkShape(file, await promisify(inflateRaw)(start, { finishFlush: constants.Z_SYNC_FLUSH }));
  }
  return unpackMember(file, archive, entry);
}

/** Reads the bytes of an NPY file. */
function readNpy(file: string, bytes: Buffer, channel: number): Block {
  const invalid = (cause: string): IndeqsError => errorAt({ file }, "INVALID_NPZ", cause);
  const type = /('descr':\s*')([<>|])([iufb])(\d)'/.exec(bytes.toString("latin1", 0, HEADER_BYTES));
  if (!type) throw invalid("the array must hold integers or real numbers.");
  checkShape(file, bytes);
  // npyjs reads little-endian arrays only.
  bytes.write("<", type.index + type[1].length, "latin1");
  if (type[2] === ">") {
    const body = bytes.subarray(bytes.indexOf("\n", type.index) + 1);
    if (type[4] !== "1") body[type[4] === "2" ? "swap16" : type[4] === "4" ? "swap32" : "swap64"]();
  }
  const whole = bytes.byteLength === bytes.buffer.byteLength ? bytes : new Uint8Array(bytes);
  const { data, shape, fortranOrder } = parse(whole.buffer as ArrayBuffer);
  const values = data as unknown as ArrayLike<unknown>;
  const [rows, nodes, channels = 1] = shape;
  if (
    shape.length < 2 ||
    shape.length > 3 ||
    !shape.every((size) => Number.isInteger(size) && size > 0)
  ) {
    throw invalid(
      `the array's shape is [${shape.join(", ")}], not [time, node] or [time, node, channel].`,
    );
  }
  if (values.length !== rows * nodes * channels)
    throw invalid("the array is cut short or damaged.");
  if (channel >= channels)
    throw invalid(`there is no channel ${channel}; the array has ${channels}.`);
  return {
    ...rowNumbers(rows),
    place: { file, rows: true },
    nodes: Array.from({ length: nodes }, (_, node) => String(node)),
    values: (toNumbers(values) as Float64Array).subarray(
      channel * (fortranOrder ? rows * nodes : 1),
    ),
    rowStride: fortranOrder ? 1 : nodes * channels,
    columnStride: fortranOrder ? rows : channels,
  };
}

/** Reads one channel of an NPZ or NPY file. */
export async function readNpz(input: Input, channel: number): Promise<Block> {
  const { file } = input;
  const bytes = await input.whole();
  try {
    return readNpy(file, bytes[0] === 0x93 ? bytes : await unpack(file, bytes), channel);
  } catch (error) {
    if (error instanceof IndeqsError) throw error;
    const cause = `this is not a NumPy file, or it is damaged (${(error as Error).message}).`;
    throw errorAt({ file }, "INVALID_NPZ", cause);
  }
}
