import type { Configuration, Settings } from "./schema.js";

/** What each preset changes. It overrides the defaults that follow from the data. */
export const PRESETS: Record<Configuration["preset"], Settings> = {
  default: {},
  paper: {
    model: {
      field: "full",
      inner: "adaptive",
      outer: "graph",
      decoder: "conv",
      path: "natural",
      hops: 1,
      hidden: 32,
      width: 32,
      layers: 2,
      embedding: 10,
      decoderMixing: false,
      context: 0,
      calendar: [],
      seasonal: false,
      head: 0,
      headBlocks: 0,
      headMixing: "none",
      neighbours: 0,
      lags: 0,
      scaling: "node",
    },
    solver: { method: "rk4" },
    training: {
      batchSize: 16,
      learningRate: 3e-3,
      weightDecay: 1e-3,
      patience: 12,
      members: 1,
      balance: false,
      dropout: 0,
      averaging: 0,
      blanking: 0,
    },
  },
};
