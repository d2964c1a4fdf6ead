import { access, constants, readFile, realpath, stat, statfs, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { fileError } from "./data/formats/input.js";
import { IndeqsError, messageOf } from "./errors.js";
import { nativeError } from "./native/call.js";

/** The error for a file or folder that could not be written. */
export function writeError(code: string, file: string, cause: unknown): IndeqsError {
  if (cause instanceof IndeqsError) return cause;
  return new IndeqsError(code, `Cannot write ${file}: ${messageOf(cause)}.`, { file }, { cause });
}

/** A file's bytes. */
export async function readWholeFile(file: string): Promise<Buffer> {
  return readFile(file).catch((cause: unknown) => {
    throw fileError(file, cause);
  });
}

/** What `parse`, which may call Rust, makes of a file's bytes. Its failure names the file. */
export async function parseFile<Content>(
  file: string,
  parse: (bytes: Buffer) => Promise<Content>,
): Promise<Content> {
  return parse(await readWholeFile(file)).catch((cause: unknown) => {
    const { code, message, details } = nativeError(cause);
    throw new IndeqsError(code, `${file}: ${message}`, { ...details, file }, { cause });
  });
}

/** The folder in which `writeAtomically` writes a file. For a link to a file, that is the target's. */
async function folderOf(file: string): Promise<string> {
  return dirname(await realpath(file).catch(() => file));
}

/** Refuses a path that `writeAtomically` could not write, so that no work is lost on it. */
export async function checkWritable(file: string): Promise<void> {
  try {
    await access(`${await folderOf(file)}/`, constants.W_OK);
    const existing = await stat(file).catch(() => null);
    if (existing ? !existing.isFile() : /(^|\/)$/.test(file))
      throw new Error("it is not a plain file");
  } catch (cause) {
    throw writeError("OUTPUT_UNWRITABLE", file, cause);
  }
}

/** Refuses a file whose disk has fewer than `bytes` free. */
export async function checkRoom(file: string, bytes: number): Promise<void> {
  const { bavail, bsize, blocks } = await statfs(await folderOf(file));
  // Some network file systems report no size at all.
  if (blocks === 0 || bavail * bsize >= bytes) return;
  const [needed, free] = [bytes, bavail * bsize].map((size) => (size / 1e6).toFixed(1));
  const reason = `the run needs ${needed} MB there, and the disk has ${free} MB free`;
  throw writeError("OUTPUT_UNWRITABLE", file, reason);
}

/** Writes a whole file, or leaves the path as it was. */
export async function writeAtomically(
  file: string,
  content: Uint8Array | Iterable<string> | AsyncIterable<string>,
): Promise<void> {
  await checkWritable(file);
  const { default: writeFileAtomic } = await import("write-file-atomic");
  // The library's own write takes no stream and ignores a short write, so its hook fills the file.
  const tmpfileCreated = (temporary: string): Promise<void> => writeFile(temporary, content);
  // eslint-disable-next-line @typescript-eslint/no-misused-promises -- the library awaits the hook
  await writeFileAtomic(file, "", { tmpfileCreated }).catch((cause: unknown) => {
    throw writeError("WRITE_FAILED", file, cause);
  });
}
