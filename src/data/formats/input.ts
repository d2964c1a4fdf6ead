import { createReadStream } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { pipeline } from "node:stream";
import { setImmediate } from "node:timers/promises";
import { IndeqsError, messageOf } from "../../errors.js";
import { checkLimit, LIMITS } from "../limits.js";
import { errorAt, listNames } from "../place.js";

/** The path that stands for standard input. */
export const STANDARD_INPUT = "-";

/** The bytes of a file or a pipe. They can be read more than once. */
export interface Input {
  /** Its name in messages. */
  file: string;
  /** What it holds. */
  format: "text" | "parquet" | "numpy";
  /** How many bytes `chunks` gives; an estimate if they are gzipped. */
  size: number;
  /** The bytes in pieces, unpacked if they are gzipped. */
  chunks(pieceBytes: number): AsyncGenerator<Buffer, void>;
  /** The bytes as they are stored. */
  whole(): Promise<Buffer>;
}

type Stored = Omit<Input, "format">;

/** A file up to this size is read at once. */
const SMALL_BYTES = 1 << 16;
const MEGABYTE = 1 << 20;
/** How files that are not read start. */
const FOREIGN: [RegExp, string][] = [
  [
    /^(BZh\d1AY&SY|\xfd7zXZ|\(\xb5\/\xfd|7z\xbc\xaf)/,
    "packed with bzip2, xz, Zstandard or 7-Zip. Unpack it, or use gzip",
  ],
  [/^\xd0\xcf\p{Cc}\xe0/u, "a workbook. Save it as CSV"],
  [/^(CDF\p{Cc}|\x89HDF)/u, "a NetCDF or HDF5 file. Save it as CSV or Parquet"],
];

const FILE_CAUSES: Record<string, [string, string]> = {
  ENOENT: ["FILE_NOT_FOUND", "there is no such file."],
  EISDIR: ["FILE_UNREADABLE", "this is a folder, not a file."],
  Z_BUF_ERROR: ["INVALID_GZIP", "the gzip file is cut short."],
  Z_DATA_ERROR: ["INVALID_GZIP", "the gzip file is damaged."],
  ERR_ENCODING_INVALID_ENCODED_DATA: [
    "FILE_NOT_TEXT",
    "this is not UTF-8 text. Save it as CSV in UTF-8.",
  ],
};

/** The coded error for a failure to read a file. */
export function fileError(file: string, error: unknown): IndeqsError {
  if (error instanceof IndeqsError) return error;
  const { code = "", message } = error as NodeJS.ErrnoException;
  return errorAt({ file }, ...(FILE_CAUSES[code] ?? ["FILE_UNREADABLE", `${message}.`]));
}

function onDisk(file: string, size: number): Stored {
  return {
    file,
    size,
    async *chunks(highWaterMark) {
      yield* createReadStream(file, { highWaterMark }) as AsyncIterable<Buffer>;
    },
    whole() {
      checkLimit("bytes", size, `${file}: bytes`);
      return readFile(file).catch((error: unknown) => {
        throw fileError(file, error);
      });
    },
  };
}

/** Keeps all of a stream, since a pipe cannot be read twice. */
async function inMemory(file: string, stream: AsyncIterable<Buffer> | Buffer[]): Promise<Stored> {
  const pieces: Buffer[] = [];
  let size = 0;
  for await (const piece of stream) {
    checkLimit("bytes", (size += piece.length), `${file}: bytes`);
    pieces.push(piece);
  }
  return {
    file,
    size,
    async *chunks() {
      for (const piece of pieces) yield await setImmediate(piece);
    },
    whole: () => Promise.resolve(Buffer.concat(pieces)),
  };
}

async function store(path: string): Promise<Stored> {
  if (path !== STANDARD_INPUT) {
    const status = await stat(path);
    if (!status.isFile()) return inMemory(path, createReadStream(path));
    if (status.size <= SMALL_BYTES) return inMemory(path, [await readFile(path)]);
    return onDisk(path, status.size);
  }
  const file = "standard input";
  if (process.stdin.readableEnded)
    throw errorAt({ file }, "FILE_UNREADABLE", "it can stand for only one file.");
  return inMemory(file, process.stdin);
}

/**
 * Unpacks gzip as it is read. Its trailer cannot be trusted for the size, so that is projected from
 * the first megabytes. If the projection is past the limit, the bytes are counted and not kept.
 */
async function gunzipped(packed: Stored): Promise<Stored> {
  const { createGunzip } = await import("node:zlib");
  const { file } = packed;
  async function* unpack(chunkSize: number): AsyncGenerator<[Buffer, number], void> {
    const gunzip = pipeline(packed.chunks(MEGABYTE), createGunzip({ chunkSize }), () => {});
    let size = 0;
    for await (const piece of gunzip as AsyncIterable<Buffer>) {
      checkLimit("bytes", (size += piece.length), `${file}: unpacked bytes`);
      yield [piece, (size * packed.size) / gunzip.bytesWritten];
    }
  }
  let [size, seen] = [0, 0];
  for await (const [piece, projected] of unpack(MEGABYTE)) {
    [size, seen] = [Math.min(projected, LIMITS.bytes), seen + piece.length];
    if (seen > 8 * MEGABYTE && projected < LIMITS.bytes) break;
  }
  return {
    ...packed,
    size,
    async *chunks(pieceBytes) {
      for await (const [piece] of unpack(pieceBytes)) yield piece;
    },
  };
}

/** The only file in a zip archive. */
async function unzipped(packed: Stored): Promise<Stored> {
  const { listMembers, unpackMember } = await import("./zip.js");
  const { file } = packed;
  const archive = await packed.whole();
  try {
    const members = listMembers(archive).filter(({ name }) => !/\/$|(^|\/)\./.test(name));
    const names = members.map(({ name }) => name);
    if (names.includes("xl/workbook.xml")) throw notATable(file, "a workbook. Save it as CSV");
    if (names.length > 1)
      throw notATable(file, `a zip archive of several files, ${listNames(names)}. Unpack it`);
    if (names.length === 0) throw new Error("it holds no file");
    const bytes = await unpackMember(file, archive, members[0]);
    const pieces = Array.from({ length: Math.ceil(bytes.length / SMALL_BYTES) }, (_, index) =>
      bytes.subarray(index * SMALL_BYTES, (index + 1) * SMALL_BYTES),
    );
    return await inMemory(file, pieces);
  } catch (error) {
    if (error instanceof IndeqsError) throw error;
    const cause = `the zip archive is damaged or encrypted (${messageOf(error)}).`;
    throw errorAt({ file }, "FILE_UNREADABLE", cause);
  }
}

/** The error for a file that is `what`, in place of a table. */
export function notATable(file: string, what: string): IndeqsError {
  return errorAt({ file }, "FILE_NOT_TEXT", `this is ${what}.`);
}

async function startOf(stored: Stored): Promise<string> {
  const pieces = stored.chunks(128);
  const start = (await pieces.next()).value?.toString("latin1", 0, 128) ?? "";
  await pieces.return();
  return start;
}

function formatOf(start: string, path: string): Input["format"] {
  if (/^PAR1\p{Cc}/u.test(start) || /\.parquet$/i.test(path)) return "parquet";
  return /^(\x93NUMPY|PK\p{Cc}.*\.npy)/su.test(start) || /\.np[yz]$/i.test(path) ? "numpy" : "text";
}

/** Opens a file, a pipe or standard input. Its first bytes tell its format, or else its name does. */
export async function openInput(path: string): Promise<Input> {
  try {
    const stored = await store(path);
    const start = await startOf(stored);
    const foreign = FOREIGN.find(([signature]) => signature.test(start));
    if (foreign) throw notATable(stored.file, foreign[1]);
    const format = formatOf(start, path);
    const isZip = format === "text" && start.startsWith("PK\x03\x04");
    if (!isZip && !start.startsWith("\x1f\x8b")) return { ...stored, format };
    const unpacked = await (isZip ? unzipped(stored) : gunzipped(stored));
    const inner = formatOf(await startOf(unpacked), "");
    if (inner === "text") return { ...unpacked, format: inner };
    return { ...(await inMemory(stored.file, unpacked.chunks(MEGABYTE))), format: inner };
  } catch (error) {
    throw fileError(path === STANDARD_INPUT ? "standard input" : path, error);
  }
}
