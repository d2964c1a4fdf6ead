/** A study's variants, differences and sweeps. */
import * as Plot from "@observablehq/plot";
import { extent, max } from "d3";
import type { Estimate, StudyFigures } from "../content.js";
import { chart, clip, legend, panel, table, withUnit } from "./elements.js";
import { COLOURS, FRAME, PALETTE } from "./theme.js";

const FINDINGS = { lower: COLOURS.model, higher: COLOURS.contrast, none: COLOURS.muted };
const LONGEST_NAME = 44;

const low = ({ bar }: Estimate): number | undefined => bar?.[0];
const high = ({ bar }: Estimate): number | undefined => bar?.[1];

/** A row per estimate, with its bar. */
function rowChart<Row extends Estimate>(
  rows: Row[],
  label: string,
  colour: (row: Row) => string,
  behind: Plot.Markish,
): HTMLElement {
  const longest = Math.min(
    max(rows, ({ name }) => name.length)!,
    LONGEST_NAME,
  );
  return chart((width) =>
    Plot.plot({
      ...FRAME,
      ariaLabel: label,
      width,
      height: 60 + 30 * rows.length,
      marginTop: 8,
      marginLeft: Math.min(24 + 7 * longest, width / 2),
      x: { label, labelArrow: false, grid: true, nice: true },
      y: {
        domain: rows.map(({ name }) => name),
        label: null,
        tickSize: 0,
        tickFormat: (name: string) => clip(name, LONGEST_NAME),
      },
      color: { type: "identity" },
      marks: [
        behind,
        Plot.ruleY(rows, { y: "name", x1: low, x2: high, stroke: colour, strokeWidth: 2.5 }),
        Plot.dot(rows, { y: "name", x: "value", fill: colour, r: 5 }),
      ],
    }),
  ).frame;
}

function sweep({ key, points }: StudyFigures["sweeps"][number], unit: string): HTMLElement {
  const names = [...new Set(points.map(({ name }) => name))];
  const colours = names.map((_, index) => PALETTE[index % PALETTE.length]);
  const values = [...new Set(points.map(({ at }) => at))];
  const numeric = typeof values[0] === "number";
  const [least, greatest] = extent(values, Number) as [number, number];
  const x: Plot.ScaleOptions = numeric
    ? { type: least > 0 && greatest >= 8 * least ? "log" : "linear", ticks: values, inset: 30 }
    : { type: "point", domain: values };
  /** Each line is a little to the side of the last, so that no bar hides another. */
  const marks = names.map((name, index) => {
    const own = points.filter((point) => point.name === name);
    const style = { x: "at", stroke: colours[index], dx: 6 * (index - (names.length - 1) / 2) };
    return [
      numeric ? Plot.line(own, { ...style, y: "value", sort: "at" }) : null,
      Plot.ruleX(own, { ...style, y1: low, y2: high, strokeWidth: 2, marker: "tick" }),
      Plot.dot(own, { ...style, y: "value", fill: colours[index], r: 3.5 }),
    ];
  });
  const { frame } = chart((width) =>
    Plot.plot({
      ...FRAME,
      ariaLabel: `MAE against ${key}`,
      width,
      height: 300,
      x: { ...x, label: key, labelArrow: false, tickFormat: String },
      y: { label: withUnit("MAE", unit), labelArrow: false, grid: true, nice: true },
      marks,
    }),
  );
  return panel(
    `Error against ${key}`,
    "The mean over the seeds, with one standard deviation either way.",
    names.length > 1 && legend(names.map((name, index) => [name, colours[index]])),
    frame,
  );
}

export function studyPanels(study: StudyFigures, unit: string): (HTMLElement | false)[] {
  const { errors, runs, differences } = study;
  const dots = Plot.dot(runs, { y: "name", x: "value", stroke: COLOURS.muted, r: 3, dy: -9 });
  return [
    panel("Results", study.caption, table(study.table)),
    ...study.sweeps.map((one) => sweep(one, unit)),
    differences.length > 0 &&
      panel(
        "Difference from the control",
        "Each bar is a confidence interval. A difference is measurable only if its bar does not cross zero.",
        legend([
          ["Measurably better", FINDINGS.lower],
          ["No measurable difference", FINDINGS.none],
          ["Measurably worse", FINDINGS.higher],
        ]),
        rowChart(
          differences,
          withUnit("MAE minus the control's", unit),
          ({ finding }) => FINDINGS[finding ?? "none"],
          Plot.ruleX([0]),
        ),
      ),
    errors.length > 0 &&
      panel(
        "Error by variant",
        "The mean over the seeds, with one standard deviation either way. Each ring is one run.",
        rowChart(errors, withUnit("MAE", unit), () => COLOURS.ink, dots),
      ),
  ];
}
