import { native } from "../native/load.js";
import { platformName } from "../native/platform.js";
import { version } from "../version.js";
import { defaultThreads } from "./launcher.js";

/** What this installation can do. */
export interface SystemInfo {
  /** The package's version. */
  version: string;
  /** The native library's platform, such as `linux-x64-gnu`. */
  platform: string;
  /** The vector instructions in use: `avx512`, `avx2`, `neon` or `scalar`. */
  simd: string;
  /** The default number of threads. */
  threads: number;
  /** The version of the model files that it writes. */
  formatVersion: number;
}

/** Describes this installation. */
export function systemInfo(): SystemInfo {
  return {
    version,
    platform: platformName(),
    simd: native().simdLevel(),
    threads: defaultThreads(),
    formatVersion: native().formatVersion(),
  };
}
