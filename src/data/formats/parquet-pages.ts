/**
 * Decodes a Parquet column page by page. hyparquet trusts the sizes and counts in a file, and a false
 * one can exhaust the heap, so each is checked here before the library sees it.
 */
import { promisify } from "node:util";
import { brotliDecompress, gunzip } from "node:zlib";
import { compressors } from "hyparquet-compressors";
import { parquetHeader, readPage } from "hyparquet/src/column.js";
import { convert } from "hyparquet/src/convert.js";
import { decompressPage } from "hyparquet/src/datapage.js";
import { deltaBinaryUnpack } from "hyparquet/src/delta.js";
import { readVarInt } from "hyparquet/src/thrift.js";
import type { ColumnMetaData, DataReader, DecodedArray, PageHeader } from "hyparquet";

/** What hyparquet needs to know of a column. */
export type Decoder = Parameters<typeof readPage>[2];

function readerOf({ buffer, byteOffset, byteLength }: Uint8Array): DataReader {
  return { view: new DataView(buffer, byteOffset, byteLength), offset: 0 };
}

/** The bytes of a page, which must be `size` many. */
async function unpack(
  packed: Uint8Array,
  size: number,
  codec: ColumnMetaData["codec"],
): Promise<Uint8Array> {
  if (size === 0) return new Uint8Array();
  if (codec === `GZIP`) return promisify(gunzip)(packed, { maxOutputLength: size });
  if (codec === `BROTLI`) return promisify(brotliDecompress)(packed, { maxOutputLength: size });
  if (codec !== `ZSTD`) return decompressPage(packed, size, codec, compressors);
  // The reference decoder, since the one among the compressors runs on for long in damaged bytes.
  const zstd = new (await import("zstddec")).ZSTDDecoder();
  await zstd.init();
  return zstd.decode(packed, size);
}

/** Refuses a run of repeats that is longer than its page, which hyparquet would write out in full. */
function checkRuns(bytes: Uint8Array, bits: number, count: number): void {
  const reader = readerOf(bytes);
  for (let seen = 0; seen < count && reader.offset < bytes.length;) {
    const header = readVarInt(reader);
    const [isPacked, length] = [header & 1, header >>> 1];
    if (length > count) throw new Error("a run is longer than its page");
    reader.offset += isPacked ? length * bits : Math.ceil(bits / 8);
    seen += isPacked ? 8 * length : length;
  }
}

/** Refuses blocks of deltas that would make hyparquet go round in circles. Gives where they end. */
function checkDeltas(bytes: Uint8Array, most: number): number {
  const header = readerOf(bytes);
  const [block, parts, count] = [0, 0, 0].map(() => readVarInt(header));
  if (!(block > 0 && parts > 0 && block % (8 * parts) === 0 && count <= most))
    throw new Error("the sizes of a block do not agree");
  const reader = readerOf(bytes);
  deltaBinaryUnpack(reader, count, new Int32Array(count));
  return reader.offset;
}

/** How many values a page of a flat column has, and how many of its bytes are never packed. */
function measure(header: PageHeader): { count: number; levels: number } {
  const { data_page_header: first, data_page_header_v2: second, dictionary_page_header } = header;
  const [own, other] = [first, second, dictionary_page_header].filter((part) => !!part);
  const levels = second ? second.definition_levels_byte_length : 0;
  const sizes = [
    own?.num_values,
    levels,
    header.compressed_page_size,
    header.uncompressed_page_size - levels,
  ];
  const isFlat = !second || (second.repetition_levels_byte_length === 0 && second.num_nulls >= 0);
  if (other || !isFlat || !sizes.every((size) => Number.isInteger(size) && size >= 0))
    throw new Error("the sizes of a page do not agree");
  return { count: own.num_values, levels };
}

/** Checks a data page of a flat column: its nulls, then its indices, booleans or deltas. */
function checkPage(page: Uint8Array, header: PageHeader, { element }: Decoder): void {
  const { num_values: count, encoding } = (header.data_page_header_v2 ?? header.data_page_header)!;
  let start = header.data_page_header_v2?.definition_levels_byte_length ?? 0;
  if (element.repetition_type !== `REQUIRED`) {
    const prefix = header.data_page_header_v2 ? 0 : 4;
    if (prefix) start = prefix + readerOf(page).view.getUint32(0, true);
    checkRuns(page.subarray(prefix), 1, count);
  }
  if (encoding.startsWith(`DELTA`)) start += checkDeltas(page.subarray(start), count);
  if (encoding === `DELTA_BYTE_ARRAY`) checkDeltas(page.subarray(start), count);
  if (encoding !== `RLE` && !encoding.endsWith(`DICTIONARY`)) return;
  if (element.type === `BOOLEAN`) checkRuns(page.subarray(start + 4), 1, count);
  else checkRuns(page.subarray(start + 1), page[start], count);
}

/** The values of a column in one row group. `admit` is told each page's count, and may throw. */
export async function* readPages(
  file: Uint8Array,
  chunk: ColumnMetaData,
  decoder: Decoder,
  admit: (count: number) => void,
): AsyncGenerator<DecodedArray, never> {
  const bytes = file.subarray(Number(chunk.dictionary_page_offset || chunk.data_page_offset));
  const reader = readerOf(bytes);
  let room = Number(chunk.total_uncompressed_size);
  let dictionary: DecodedArray | undefined;
  for (;;) {
    const header = parquetHeader(reader);
    const { compressed_page_size: stored, uncompressed_page_size: size } = header;
    const { count, levels } = measure(header);
    if ((room -= size) < 0) throw new Error("a column is larger than it says");
    admit(count);
    const body = bytes.subarray(reader.offset, (reader.offset += stored));
    const codec =
      header.data_page_header_v2?.is_compressed === false ? `UNCOMPRESSED` : chunk.codec;
    const rest = await unpack(body.subarray(levels), size - levels, codec);
    if (levels + rest.length !== size) throw new Error("a page is cut short");
    // A buffer of its own, since hyparquet reads up to the buffer's end.
    const page = new Uint8Array(size);
    page.set(body.subarray(0, levels));
    page.set(rest, levels);
    if (!header.dictionary_page_header) checkPage(page, header, decoder);
    const unpacked = { ...header, compressed_page_size: size };
    const { data = [] } = readPage(readerOf(page), unpacked, decoder, dictionary, 0);
    if (header.dictionary_page_header) dictionary = convert(data, decoder);
    else yield data;
  }
}
