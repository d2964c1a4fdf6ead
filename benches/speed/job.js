// Writes what a peer needs beside the model file. `benches/peers/job.py` reads it.
import { writeFileSync } from "node:fs";
import { join } from "node:path";

/** `hindcast` yields the forecasts of indeqs, by origin, node and lead. The data has no gaps. */
export async function writeJob(folder, dataset, hindcast, description) {
  const forecasts = [];
  for await (const rows of hindcast) for (const row of rows) forecasts.push(row.forecast);

  const { readings, covariates } = dataset;
  const arrays = {
    forecasts: Float64Array.from(forecasts),
    clock: readings.times.subarray(0, readings.offsets[1]).map((time) => time / 1000),
    readings: readings.values,
    ...Object.fromEntries(
      [...covariates.values()].map(({ values }, index) => [`past${index}`, values]),
    ),
  };
  for (const [name, values] of Object.entries(arrays)) {
    writeFileSync(join(folder, `${name}.f64`), values);
  }
  writeFileSync(join(folder, "job.json"), JSON.stringify(description));
}
