import { z } from "zod";
import { PRESETS } from "../../src/config/presets.js";
import { KEYS } from "../../src/config/schema.js";

const INTRODUCTION = `# Configuration

<!-- Written by \`npm run docs\` from src/config/schema.ts and test/support/configuration-page.ts. -->

The same keys serve as the options of \`train\`, in a YAML or JSON file for \`--config\`, and with dots in
\`--set model.hidden=64\`. In \`--set\`, a list needs no brackets: \`--set model.calendar=day,week\`.

\`\`\`yaml
lookback: 14
horizon: 5
model:
  hidden: 64
training:
  maxTime: 2min
\`\`\`

Each of these overrides the ones before it: the defaults, the preset, \`--config\`, flags such as \`--lookback\`, and \`--set\`.
A default "from the data" follows from the step, span, skew and size of the training split. A run prints every value that it
chose, and \`indeqs info <model>\` shows them later. Future covariates make \`cde\` the decoder of either preset. Of several
limits on a run's length, the first that is reached ends it.
`;

const SECTIONS = { "": "Task", model: "Model", solver: "Solver", training: "Training" };

const code = (value) => `\`${typeof value === "string" ? value : JSON.stringify(value)}\``;

/** The values that a JSON schema allows, in words. */
function allowed(schema) {
  if (schema.anyOf) return [...new Set(schema.anyOf.map(allowed))].join(" or ");
  if (schema.enum) return schema.enum.map(code).join(", ");
  if (schema.type === "array") return schema.items ? `list of ${allowed(schema.items)}` : "list";
  const { type, minimum, exclusiveMinimum, maximum, exclusiveMaximum } = schema;
  const bounds = Object.entries({
    "≥": minimum,
    ">": exclusiveMinimum,
    "≤": maximum,
    "<": exclusiveMaximum,
  }).filter(([, bound]) => bound !== undefined);
  return [type, bounds.map((bound) => bound.join(" ")).join(", ")].join(" ").trim();
}

function row(key, schema) {
  const json = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
  const paper = key.split(".").reduce((settings, name) => settings?.[name], PRESETS.paper);
  const cells = [
    code(key),
    allowed(json),
    json.fromData ? "from the data" : code(schema.parse(undefined)),
    paper === undefined ? "" : code(paper),
    json.description,
  ];
  return `| ${cells.join(" | ")} |`;
}

/** The text of docs/configuration.md. */
export function configurationPage() {
  const tables = Object.entries(SECTIONS).map(([section, title]) =>
    [
      `## ${title}\n`,
      "| Key | Values | Default | `paper` preset | Meaning |",
      "| --- | --- | --- | --- | --- |",
      ...[...KEYS]
        .filter(([key]) => key.replace(/\.?\w+$/, "") === section)
        .map(([key, schema]) => row(key, schema)),
      "",
    ].join("\n"),
  );
  return [INTRODUCTION, ...tables].join("\n");
}
