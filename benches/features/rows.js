// Each row changes one thing: the data, a setting or the environment.

const model = (settings) => ({ settings: { model: settings } });
const solver = (settings) => ({ settings: { solver: settings } });
const paper = (settings) => ({ settings: { preset: "paper", model: settings }, updates: 8 });
const large = (nodes) => ({ nodes, steps: 60, updates: 4 });
const BUSY = { nodes: 170, steps: 4500, updates: 30 };

/** `gaps` is the share of readings that are dropped, and `jitter` how far each may lag, in steps. */
export const USUAL = { nodes: 100, steps: 600, updates: 15, gaps: 0, jitter: 0, threads: 2 };

export const ROWS = {
  default: {},
  hermite: model({ path: "hermite" }),
  natural: model({ path: "natural" }),
  conv: model({ decoder: "conv" }),
  ode: model({ decoder: "ode" }),
  midpoint: solver({ method: "midpoint" }),
  heun: solver({ method: "heun" }),
  rk4: solver({ method: "rk4" }),
  bosh3: { ...solver({ method: "bosh3" }), updates: 4 },
  dopri5: { ...solver({ method: "dopri5" }), updates: 4 },
  tsit5: { ...solver({ method: "tsit5" }), updates: 4 },
  checkpoint: solver({ gradient: "checkpoint" }),
  adjoint: { ...solver({ method: "dopri5", gradient: "adjoint" }), updates: 4 },
  quantiles: { settings: { quantiles: [0.05, 0.95] } },
  gappy: { gaps: 0.3 },
  irregular: { jitter: 0.8 },
  "batch-1": { settings: { training: { batchSize: 1 } }, updates: 100 },
  avx2: { environment: { INDEQS_SIMD: "avx2" } },
  paper: paper({}),
  "paper-24": paper({ hidden: 24, width: 24 }),
  "paper-50": paper({ hidden: 50, width: 50 }),
  "paper-100": { ...paper({ hidden: 100, width: 100 }), updates: 2, steps: 60 },
  "paper-avx2": { ...paper({}), environment: { INDEQS_SIMD: "avx2" } },
  "seasonal-170": BUSY,
  "seasonal-170-one-thread": { ...BUSY, threads: 1 },
  "nodes-1000": large(1000),
  "nodes-2000": large(2000),
  "nodes-10000": large(10_000),
  "nodes-100000": { ...large(100_000), updates: 2 },
  "steps-10000": { nodes: 20, steps: 10_000 },
  "steps-100000": { nodes: 20, steps: 100_000 },
};
