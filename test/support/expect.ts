import { expect } from "vitest";
import { IndeqsError } from "../../src/index.js";
import { predict } from "./network.js";

/** Expects a coded failure, and gives the error. */
export async function expectError(promise, code, message = /./) {
  const error = await promise.then(
    () => "no error",
    (thrown) => thrown,
  );
  expect(error).toBeInstanceOf(IndeqsError);
  expect(error).toMatchObject({ code, message: expect.stringMatching(message) });
  return error;
}

/** Expects the run's losses, a forecast and the scores to be finite. */
export async function expectFinite(model, data) {
  const { mae, rmse } = await model.evaluate(data);
  const losses = model.report.history.map(({ loss }) => loss);
  const values = [mae, rmse, ...losses, ...(await predict(model, data))];
  expect(values.filter((value) => !Number.isFinite(value))).toEqual([]);
}

export function expectClose(actual, expected, digits = 4) {
  expect(actual).toEqual(expected.map((value) => expect.closeTo(value, digits)));
}
