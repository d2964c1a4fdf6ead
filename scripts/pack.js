// Packs the main package, and a platform package for each native library that has been built,
// into build/packages. Run it through `npm run package`.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { binaryName } from "../dist/native/platform.js";

const destination = resolve("build/packages");
const staging = resolve("build/staging");
const readManifest = (folder) => JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));

async function pack(manifest, files) {
  const folder = join(staging, manifest.name);
  for (const file of files) cpSync(file, join(folder, file), { recursive: true });
  await writeFile(join(folder, "package.json"), JSON.stringify(manifest, null, 2));
  const command = [process.env.npm_execpath, "pack", "--silent", "--pack-destination", destination];
  execFileSync(process.execPath, command, { cwd: folder, stdio: "inherit" });
}

for (const folder of [destination, staging]) {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
}

// Optional dependencies are added only here: unpublished ones would break `npm ci` in a clone.
const main = { ...readManifest("."), optionalDependencies: {} };
delete main.scripts;
delete main.devDependencies;
for (const platform of readdirSync("npm").filter((name) => existsSync(binaryName(name)))) {
  const manifest = { ...readManifest(join("npm", platform)), version: main.version };
  await pack(manifest, manifest.files);
  main.optionalDependencies[manifest.name] = main.version;
}
await pack(main, [...main.files, "README.md", "LICENSE"].filter(existsSync));
