/* global require */
async function main() {
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  const { loadDataset, loadModel } = require("indeqs");
  const model = await loadModel("river.safetensors");
  const { rows } = await model.forecast(await loadDataset({ readings: "discharge.csv" }));
  console.log(JSON.stringify(rows.map(({ forecast }) => forecast)));
}

main();
