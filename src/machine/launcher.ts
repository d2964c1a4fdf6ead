/** What `mpirun` or `srun` tells a process through its environment. */
import { availableParallelism, cpus } from "node:os";

/** A process's place among those that were started together. */
export interface Launch {
  rank: number;
  count: number;
  /** Its place among those on its own machine, and their number. */
  localRank: number;
  localCount: number;
}

/** Open MPI's, MPICH's and Slurm's. A Slurm script has `SLURM_NTASKS` too, but is only one process. */
const VARIABLES: Record<keyof Launch, string>[] = [
  {
    rank: "OMPI_COMM_WORLD_RANK",
    count: "OMPI_COMM_WORLD_SIZE",
    localRank: "OMPI_COMM_WORLD_LOCAL_RANK",
    localCount: "OMPI_COMM_WORLD_LOCAL_SIZE",
  },
  {
    rank: "PMI_RANK",
    count: "PMI_SIZE",
    localRank: "MPI_LOCALRANKID",
    localCount: "MPI_LOCALNRANKS",
  },
  {
    rank: "SLURM_PROCID",
    count: "SLURM_STEP_NUM_TASKS",
    localRank: "SLURM_LOCALID",
    localCount: "",
  },
];

/** This process's place. Without a launcher, it is the only one. */
export function launch(env: Record<string, string | undefined> = process.env): Launch {
  const launchers = VARIABLES.filter(({ count }) => env[count]);
  const read = (key: keyof Launch): number | undefined =>
    launchers.map((names) => Number(env[names[key]])).find(Number.isInteger);
  return {
    rank: read("rank") ?? 0,
    count: read("count") ?? 1,
    localRank: read("localRank") ?? 0,
    localCount: read("localCount") ?? 1,
  };
}

/** The cores that this process may use, or its share of the machine's if that is fewer. */
export function defaultThreads(): number {
  const { localCount } = launch();
  const share = localCount > 1 ? Math.floor(cpus().length / localCount) : Infinity;
  return Math.max(Math.min(availableParallelism(), share), 1);
}
