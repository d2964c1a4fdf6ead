import { familySync, MUSL } from "detect-libc";

/** This machine's platform in the napi-rs convention, such as `linux-x64-gnu` or `darwin-arm64`. */
export function platformName(): string {
  const name = `${process.platform}-${process.arch}`;
  if (process.platform === "linux") return `${name}-${familySync() === MUSL ? "musl" : "gnu"}`;
  return process.platform === "win32" ? `${name}-msvc` : name;
}

/** The file name of a platform's native library. */
export function binaryName(platform: string): string {
  return `indeqs.${platform}.node`;
}
