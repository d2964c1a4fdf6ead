import { z } from "zod";
import { formatCount } from "../text/format.js";
import { type AlignedData, alignDataset, type Dataset, lastReadings } from "../data/index.js";
import { parseWith } from "../options.js";
import { countUpTo, eachTrack } from "../data/series/tracks.js";
import type { Forecast } from "../forecast/forecast.js";
import type { Model } from "../model/model.js";
import type { NodeFigures, Traces } from "./content.js";
import { labelShape, renderHtml, type ReportOptions } from "./html.js";
import { checkSize, describeNetwork } from "./network.js";
import { allowance, ForecastSheets, knots, packTraces, Sheet } from "./traces.js";
import { LISTED_NODES, modelFacts, shorten, subtitle } from "./words.js";

/** The readings before the origin cover this many times the forecast's reach, or the lookback. */
const HISTORY = 4;

/** The forecast, after the latest readings and beside any that came later. */
async function traceForecast(
  { timeline, input, schema }: AlignedData,
  { origin: originText, times, rows }: Forecast,
  { lookback, quantiles }: { lookback: number; quantiles: number[] },
): Promise<Traces> {
  const nodes = schema.nodes.length;
  const { room, cost } = allowance(nodes, quantiles);
  const stride = Math.ceil((times.length * cost) / (room / 2));
  const columns = [...times.keys()].filter((index) => (times.length - 1 - index) % stride === 0);
  const positions = columns.map((index) => timeline.parse(times[index]));
  const forecast = new ForecastSheets("Forecast", nodes, positions, quantiles);

  const origin = timeline.parse(originText);
  const reach = Math.ceil(positions.at(-1)! - origin);
  const steps = Math.floor(room / 2);
  const last = Math.max(Math.min(origin + Math.min(reach, steps >> 1), timeline.steps - 1), origin);
  const first = Math.max(origin - Math.max(HISTORY * reach, lookback), last - steps + 1, 0);
  const readings = new Sheet(nodes, knots(first, last));
  await eachTrack(input.readings, (track, node) => {
    columns.forEach((index, column) =>
      forecast.set(node, column, rows[node * times.length + index]),
    );
    const values = readings.of(node);
    const end = countUpTo(track.times, last);
    for (let index = countUpTo(track.times, first - 1); index < end; index++) {
      if (!Number.isNaN(track.values[index]))
        values[Math.ceil(track.times[index]) - first] = track.values[index];
    }
  });
  const thinned =
    stride > 1 ? ` Only ${columns.length} of its ${times.length} leads are drawn.` : "";
  const caption = `The dashed line is the time from which the forecast was made.${thinned}`;
  return packTraces(timeline, readings, [forecast], { quantiles, origin, caption });
}

function nodeFigures(data: AlignedData, { origin, times, rows }: Forecast): NodeFigures {
  const latest = lastReadings(data, data.timeline.parse(origin)).map((last) => last?.value ?? null);
  const ends = latest.map((_, node) => rows[(node + 1) * times.length - 1]);
  const changes = latest.map((value, node) =>
    value === null ? null : ends[node].forecast - value,
  );
  const bySize = [...changes.keys()].sort(
    (first, second) => Math.abs(changes[second] ?? 0) - Math.abs(changes[first] ?? 0),
  );
  const isFlagged = (node: number): boolean => ends[node].status !== "ok";
  const sound = bySize.filter((node) => !isFlagged(node));
  return {
    scale: "change",
    label: `Change by ${times.at(-1)}`,
    values: changes.map(shorten),
    columns: [
      { name: "last reading", values: latest.map(shorten) },
      { name: "forecast", values: ends.map(({ forecast }) => shorten(forecast)) },
      { name: "status", values: ends.map(({ status }) => status) },
    ],
    listed: [...bySize.filter(isFlagged), ...sound].slice(0, LISTED_NODES),
    caption: `The change is from the last reading to the forecast for ${times.at(-1)}. Nodes whose input is in doubt come first, and then the largest changes.`,
    first: sound[0] ?? 0,
  };
}

/** The result of `model.forecast(dataset)`, with the network and the readings, as one HTML page. */
export async function forecastReport(
  model: Model,
  dataset: Dataset,
  forecast: Forecast,
  options: ReportOptions = {},
): Promise<string> {
  const { title, unit } = parseWith(z.strictObject(labelShape), options);
  const { info, schema } = model;
  checkSize(info.nodes);
  const data = await alignDataset(dataset, schema, { horizon: info.configuration.horizon });
  const figures = nodeFigures(data, forecast);
  const moving = (sign: number): string =>
    String(figures.values.filter((change) => Math.sign(change ?? 0) === sign).length);
  const flagged = forecast.rows.filter(({ status }) => status !== "ok").length;
  return renderHtml({
    title: title ?? "Forecast",
    subtitle: subtitle(`A forecast from ${forecast.origin}`, info),
    summary: `It covers ${formatCount(forecast.times.length, "lead")}, up to ${forecast.times.at(-1)}.`,
    unit,
    headlines: [
      ["Nodes that end higher", moving(1)],
      ["Nodes that end lower", moving(-1)],
      ["Nodes whose input is in doubt", String(flagged / forecast.times.length)],
    ],
    warnings: forecast.warnings.map(({ message }) => message),
    explorer: {
      network: { ...(await describeNetwork(model, dataset)), learned: [] },
      figures,
      traces: await traceForecast(data, forecast, info.configuration),
    },
    facts: modelFacts(info),
  });
}
