import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { program } from "../src/cli/program.js";
import { KEYS } from "../src/config/schema.js";
import { IndeqsError } from "../src/index.js";
import { configurationPage } from "./support/configuration-page.js";
import { ROOT } from "./support/files.js";

const source = (...path) => readFileSync(join(ROOT, ...path), "utf8");
const captures = (text, pattern) => Array.from(text.matchAll(pattern), ([, capture]) => capture);
const listedCodes = (text) => captures(text, /^\| `([A-Z_]+)` \|/gm);

/** Constants in capitals that are not codes of indeqs, and the files that hold only such. */
const NOT_CODES = ["EPIPE"];
const NO_CODES = /launcher\.ts$/;

test("configuration.md is what the schema says; `npm run docs` updates it", async () => {
  await expect(configurationPage()).toMatchFileSnapshot("../docs/configuration.md");
});

test("errors.md lists exactly the codes in the source", () => {
  const typescript = readdirSync(join(ROOT, "src"), { recursive: true })
    .filter((name) => name.endsWith(".ts") && !NO_CODES.test(name))
    .flatMap((name) => captures(source("src", name), /"([A-Z][A-Z_]{4,})"/g));
  const rust = captures(source("crates/indeqs-core/src/error.rs"), /^ {4}([A-Z]\w+) \{/gm).map(
    (variant) => variant.replace(/\B[A-Z]/g, "_$&").toUpperCase(),
  );
  expect(new Set([...listedCodes(source("docs/errors.md")), ...NOT_CODES])).toEqual(
    new Set([...typescript, ...rust]),
  );
});

test("errors.md says rightly which errors are in the input", () => {
  const [, input, other] = source("docs/errors.md").split(/^## /m).map(listedCodes);
  const isInput = (code) => new IndeqsError(code, "").isInputError;
  expect([...input, ...other].filter(isInput)).toEqual(input);
});

test.each(["lookback", "horizon", "split", "training.seed"])(
  "--help has the default of %s",
  (key) => {
    const { options } = program.commands.find((command) => command.name() === "train");
    const { description } = options.find((option) => key.endsWith(option.name()));
    expect(description).toContain(`(default: ${KEYS.get(key).parse(undefined)})`);
  },
);

test("command-line.md names every command and flag", () => {
  const page = source("docs/command-line.md");
  const names = program.commands.flatMap((command) => [
    `indeqs ${command.name()}`,
    ...command.options.map(({ long }) => long),
  ]);
  expect(names.filter((name) => !new RegExp(`\`${name}[ \`]`).test(page))).toEqual([]);
});
