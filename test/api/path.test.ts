import { expect, test } from "vitest";
import { ControlPath } from "../../src/index.js";
import { expectClose } from "../support/expect.js";

test.each(["linear", "hermite", "natural"])(
  "a %s path recovers a line through uneven times and a gap",
  (kind) => {
    const path = new ControlPath({
      kind,
      times: [0, 1, 2.5, 4],
      values: [
        [1, null],
        [3, null],
        [NaN, null],
        [9, null],
      ],
    });
    expectClose(path.value(3), [7, 0], 9);
    expectClose(path.derivative(0.5), [2, 0], 9);
  },
);

test("the natural spline through (0, 0), (1, 1) and (2, 0) starts as (3t − t³) / 2", () => {
  const path = new ControlPath({
    kind: "natural",
    times: Float64Array.of(0, 1, 2),
    values: [[0], [1], [0]],
  });
  expectClose([...path.value(0.5), ...path.derivative(0.5)], [0.6875, 1.125], 9);
});

test.each([
  { times: [0], values: [[1]] },
  { times: [1, 1], values: [[1], [2]] },
  { times: [0, 1], values: [[1], [2, 3]] },
  { times: [0, 1], values: [[1], [Infinity]] },
])("refuses %j", (options) => {
  expect(() => new ControlPath(options)).toThrow(
    expect.objectContaining({ code: "INVALID_OPTION" }),
  );
});
