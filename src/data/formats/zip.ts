import { promisify } from "node:util";
import { crc32, inflateRaw } from "node:zlib";
import { Unzip, UnzipPassThrough } from "fflate";
import { inBlocks } from "../../blocks.js";
import { checkLimit, LIMITS } from "../limits.js";

/** A file in a zip archive. */
export interface Member {
  name: string;
  deflated: boolean;
  /** Its unpacked size, if its header gives it. */
  size: number | undefined;
  /** Its bytes as they are stored. */
  chunks: Uint8Array[];
}

/** Hands over deflated bytes as they are, for zlib to inflate off the event loop. */
class StillDeflated extends UnzipPassThrough {
  static override compression = 8;
}

/** The files and folders of an archive. */
export function listMembers(archive: Buffer): Member[] {
  const members: Member[] = [];
  const unzip = new Unzip((found) => {
    const { name, compression, originalSize } = found;
    const member: Member = { name, deflated: compression === 8, size: originalSize, chunks: [] };
    members.push(member);
    found.ondata = (error, chunk): void => {
      if (error) throw error;
      member.chunks.push(chunk);
    };
    found.start();
  });
  unzip.register(StillDeflated);
  unzip.push(archive, true);
  return members;
}

/** Whether a record of the directory at an archive's end has this checksum, which fflate skips. */
function isListed(archive: Buffer, checksum: number): boolean {
  let record = archive.length;
  while (record > 0 && (record = archive.lastIndexOf("PK\x01\x02", record - 1)) >= 0)
    if (record + 20 <= archive.length && archive.readUInt32LE(record + 16) === checksum)
      return true;
  return false;
}

/** A member's bytes. It throws a plain error if they are damaged. */
export async function unpackMember(file: string, archive: Buffer, member: Member): Promise<Buffer> {
  const { size, deflated, chunks } = member;
  checkLimit("bytes", size ?? 0, `${file}: unpacked bytes`);
  const packed = Buffer.concat(chunks);
  const room = { maxOutputLength: size || LIMITS.bytes, chunkSize: Math.max(size ?? 1 << 24, 64) };
  const bytes = deflated ? await promisify(inflateRaw)(packed, room) : packed;
  let checksum = 0;
  await inBlocks(bytes.length, 0.125, (from, to) => {
    checksum = crc32(bytes.subarray(from, to), checksum);
  });
  if (!isListed(archive, checksum)) throw new Error("its checksum does not match");
  return bytes;
}
