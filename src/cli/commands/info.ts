import { listNames } from "../../data/place.js";
import {
  type Devices,
  findDevices,
  loadModel,
  type ModelInfo,
  type SystemInfo,
  systemInfo,
} from "../../index.js";
import { describeDevice, describeSetup } from "../../text/describe.js";
import { formatFacts, formatNumber } from "../../text/format.js";
import { print, printJson } from "../terminal.js";

function describeModel(info: ModelInfo): string[] {
  const { updates, validationMae } = info.training;
  return formatFacts({
    nodes: `${info.nodes.length}: ${listNames(info.nodes)}`,
    "untrained nodes": listNames(info.untrainedNodes),
    edges: info.edges,
    step: info.step,
    timezone: info.timezone,
    covariates: info.covariates.join(", "),
    "future covariates": info.futureCovariates.join(", "),
    history: `${info.history} steps`,
    parameters: info.parameters,
    members: info.members,
    run: `${updates} updates, validation MAE ${formatNumber(validationMae)}`,
    ...describeSetup(info.configuration, info.splits),
  });
}

function describeSystem({
  formatVersion,
  devices,
  unavailable,
  ...rest
}: SystemInfo & Devices): string[] {
  const names = devices.map(describeDevice).join(", ");
  return [
    ...formatFacts({ ...rest, "model format": formatVersion, devices: names }),
    ...unavailable,
  ];
}

/** `indeqs info`. */
export async function run(file: string | undefined, { json }: { json?: true }): Promise<void> {
  const info =
    file === undefined
      ? { ...systemInfo(), ...(await findDevices()) }
      : (await loadModel(file)).info;
  if (json) return printJson(info);
  print(("nodes" in info ? describeModel(info) : describeSystem(info)).join("\n"));
}
