import { defineConfig } from "vitest/config";

export default defineConfig({
  // One worker, because the native library already uses every core.
  test: {
    include: ["test/**/*.test.ts"],
    maxWorkers: 1,
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
