// Runs each contestant in a process of its own, on the same cores.
import { spawnSync } from "node:child_process";
import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { THREADS } from "../support/machine.js";

const PEER_ENVIRONMENT = {
  // Without these, glibc gives every large tensor back to the kernel and faults it in again.
  MALLOC_MMAP_THRESHOLD_: "4000000000",
  MALLOC_TRIM_THRESHOLD_: "40000000000",
  // The two above do not reach the heaps of other threads' arenas.
  MALLOC_ARENA_MAX: "1",
  // Transparent huge pages for the heap.
  GLIBC_TUNABLES: "glibc.malloc.hugetlb=1",
  OMP_NUM_THREADS: String(THREADS),
  JAX_PLATFORMS: "cpu",
};

const beside = (path) => fileURLToPath(new URL(path, import.meta.url));

/**
 * Gives the JSON that a command prints last. A failure's `cause` is its last line of errors.
 * `seconds` limits its time.
 */
export function runProcess(label, [program, ...parameters], { environment, seconds }) {
  const started = performance.now();
  const { error, status, signal, stdout, stderr } = spawnSync(program, parameters, {
    env: { ...process.env, ...environment },
    stdio: ["ignore", "pipe", "pipe"],
    encoding: "utf8",
    maxBuffer: Infinity,
    timeout: seconds && Math.ceil(1000 * seconds),
    killSignal: "SIGKILL",
  });
  process.stderr.write(stderr ?? "");
  const lastLine = (text) => text.trim().split("\n").at(-1);
  if (status !== 0) {
    const ending = error?.code === "ETIMEDOUT" ? "out of time" : (error?.message ?? signal);
    throw new Error(`${label} failed: ${ending ?? status}`, { cause: ending ?? lastLine(stderr) });
  }
  console.error(`${label}: ${((performance.now() - started) / 1000).toFixed(0)} s`);
  return JSON.parse(lastLine(stdout));
}

/** XLA sizes its pool by the cores that it may use. */
function run(label, command, environment) {
  const pin = availableParallelism() > THREADS ? ["taskset", "-c", `0-${THREADS - 1}`] : [];
  return runProcess(label, [...pin, ...command], { environment });
}

/** Times indeqs on a row, and leaves the peers' job in `folder`. */
export function runIndeqs(row, data, folder) {
  return run(`${row}, indeqs`, [process.execPath, beside("indeqs.js"), row, data, folder]);
}

/** Runs a script of `benches/peers`. */
export function runPython(python, script, ...parameters) {
  const command = [python, beside(`../peers/${script}`), ...parameters];
  return run(`  ${parameters[0] ?? script}`, command, PEER_ENVIRONMENT);
}
