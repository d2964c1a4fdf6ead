/** Choosing where a job runs. */
import { IndeqsError, messageOf } from "../errors.js";
import type { NativeDevice } from "../native/binding.js";
import { callNative } from "../native/call.js";
import { native } from "../native/load.js";
import type { RunOptions } from "../options.js";
import { launch } from "./launcher.js";

/** A device that jobs can run on. */
export interface DeviceInfo {
  /** The name that the `device` option has for it. */
  backend: "cpu" | "cuda" | "wgpu";
  /** A GPU's model, or a CPU's vector instructions. */
  name: string;
  /** `software` is a graphics driver that runs on the CPU. */
  kind: "cpu" | "discrete" | "integrated" | "software";
  /** A GPU's megabytes, if it tells. */
  memory: number | null;
}

/** The device of a job. */
export interface DeviceChoice extends DeviceInfo {
  /** Why `auto` took the CPU. */
  reason?: string;
}

/** The size of a job. */
export interface Workload {
  nodes: number;
  /** How many windows are worked on together. */
  windows: number;
  /** Its multiply-adds. */
  work: number;
  /** Its time limit, if it has one. */
  maxSeconds?: number | null;
}

/** What a job runs on. */
export interface Engine {
  device: NativeDevice;
  choice: DeviceChoice;
  threads: number;
}

/** About how many multiply-adds a thread does in a second. */
const THREAD_SPEED = 3e10;
/** A shorter job would not repay the start of a GPU and the compiling of its kernels. */
const LEAST_SECONDS = 15;
/** With fewer rows at a time, a GPU mostly waits for launches. */
const LEAST_ROWS = 1024;
/** Mesa's software driver silently cuts loops short at 65,535 turns, and some run over all nodes. */
const MOST_SOFTWARE_NODES = 50_000;

const GPU_BACKENDS = ["cuda", "wgpu"] as const;

async function open(backend: DeviceInfo["backend"]): Promise<Omit<Engine, "threads">> {
  const device =
    backend === "cpu"
      ? native().Device.cpu()
      : await callNative(() => native().openDevice(backend, launch().localRank));
  return { device, choice: JSON.parse(device.describe()) as DeviceInfo };
}

/** The first GPU with memory of its own, or else the CPU. */
async function openBest(
  { nodes, windows, work, maxSeconds }: Workload,
  threads: number,
): Promise<Omit<Engine, "threads">> {
  const seconds = Math.min(work / THREAD_SPEED / threads, maxSeconds ?? Infinity);
  let reason = "the job is too small to gain by a GPU";
  if (nodes * windows >= LEAST_ROWS && seconds >= LEAST_SECONDS) {
    reason = "there is no usable discrete GPU, as indeqs info explains";
    for (const backend of GPU_BACKENDS) {
      const found = await open(backend).catch(() => null);
      if (found?.choice.kind === "discrete") return found;
    }
  }
  const { device, choice } = await open("cpu");
  return { device, choice: { ...choice, reason } };
}

/** Opens the device that the options name. Only `auto` ever takes another. */
export async function chooseDevice(
  { device, threads }: Required<RunOptions>,
  workload: Workload,
): Promise<Engine> {
  const found = await (device === "auto" ? openBest(workload, threads) : open(device));
  if (found.choice.kind === "software" && workload.nodes > MOST_SOFTWARE_NODES) {
    throw new IndeqsError(
      "DEVICE_UNAVAILABLE",
      `${found.choice.name} is a software driver, which serves at most ${MOST_SOFTWARE_NODES} nodes. Use the device cpu.`,
      { device },
    );
  }
  return { ...found, threads };
}

/** What can run jobs here. */
export interface Devices {
  /** The device that each backend would take. */
  devices: DeviceInfo[];
  /** Why each of the other backends cannot run, and the remedy. */
  unavailable: string[];
}

/** Opens and tries each backend, which can take a few seconds. */
export async function findDevices(): Promise<Devices> {
  const found = await Promise.allSettled((["cpu", ...GPU_BACKENDS] as const).map(open));
  return {
    devices: found.flatMap((result) => (result.status === "fulfilled" ? result.value.choice : [])),
    unavailable: found.flatMap((result) =>
      result.status === "rejected" ? messageOf(result.reason) : [],
    ),
  };
}
