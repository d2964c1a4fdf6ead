import { SingleBar } from "cli-progress";
import type { Progress } from "../index.js";
import { formatNumber, formatSeconds } from "../text/format.js";
import { note } from "./terminal.js";

/** Seconds between lines where there is no terminal to redraw. */
const LINE_SECONDS = 5;

/** The pace is taken since the `first` event, whose time is mostly the run's set-up. */
function describe(progress: Progress, first: Progress): string {
  const { fraction, seconds, windowsPerSecond, loss, bestValidationMae } = progress;
  const pace = (seconds - first.seconds) / (fraction - first.fraction);
  return [
    `${Math.floor(100 * fraction)}%`,
    Number.isFinite(pace) && `${formatSeconds(pace * (1 - fraction))} left`,
    `${Math.round(windowsPerSecond)} windows/s`,
    `loss ${formatNumber(loss)}`,
    bestValidationMae !== null && `best MAE ${formatNumber(bestValidationMae)}`,
  ]
    .filter(Boolean)
    .join("  ");
}

/** Shows a job's progress on standard error: a bar on a terminal, plain lines otherwise. */
export async function withProgress<Result>(
  job: (onProgress: (progress: Progress) => void) => Promise<Result>,
): Promise<Result> {
  const bar = new SingleBar({
    format: "[{bar}] {text}",
    barsize: 14,
    clearOnComplete: true,
    linewrap: true,
  });
  let nextLine = 0;
  let first: Progress | undefined;
  try {
    return await job((progress) => {
      const text = describe(progress, (first ??= progress));
      if (process.stderr.isTTY) {
        if (bar.isActive) bar.update(progress.fraction, { text });
        else bar.start(1, progress.fraction, { text });
      } else if (progress.seconds >= nextLine) {
        note(text);
        nextLine = progress.seconds + LINE_SECONDS;
      }
    });
  } finally {
    bar.stop();
  }
}
