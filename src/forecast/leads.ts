import type { Configuration } from "../config/schema.js";
import { formatStep, type Timeline } from "../data/index.js";
import { invalidOption } from "../options.js";
import { IndeqsError, type Warning } from "../errors.js";

/** The furthest lead, in steps. */
const MOST_STEPS = 10_000;

/** The leads to forecast, in steps and in order: the ones asked for, or every step of the horizon. */
export function chooseLeads(
  at: (string | number)[] | undefined,
  timeline: Timeline,
  origin: number,
  { horizon, model }: Configuration,
): { leads: number[]; warnings: Warning[] } {
  if (!at) return { leads: Array.from({ length: horizon }, (_, step) => step + 1), warnings: [] };
  const reach = `${horizon} steps of ${formatStep(timeline.grid.step)}`;
  const warnings: Warning[] = [];
  const leads = at.map((duration) => {
    const lead = timeline.duration(duration, origin);
    if (!(lead > 0 && lead <= MOST_STEPS)) {
      throw invalidOption(
        "at",
        `${duration} must lie after the origin, by at most ${MOST_STEPS} steps`,
      );
    }
    if (model.decoder === "conv" && !(Number.isInteger(lead) && lead <= horizon)) {
      throw new IndeqsError(
        "LEAD_UNAVAILABLE",
        `The conv decoder forecasts only whole steps, up to ${reach}, and ${duration} is not one. ` +
          "Train with model.decoder set to ode or cde to forecast at any lead.",
        { lead: duration },
      );
    }
    if (lead > horizon) {
      warnings.push({
        code: "LEAD_EXTRAPOLATED",
        message: `The lead ${duration} lies beyond the trained horizon of ${reach}, so it is extrapolated.`,
        details: { lead: duration },
      });
    }
    return lead;
  });
  return { leads: [...new Set(leads)].sort((first, second) => first - second), warnings };
}
