// Builds the bot in the current folder: installs its packages, then compiles the SDK and the bot.
// With --fetch it only installs, and trims the packages for an upload. No build after that needs
// the network. The compiler is plain JavaScript, so the upload builds on any platform.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const SDK = dirname(fileURLToPath(import.meta.url));
const SDK_PARTS = ["package.json", "tsconfig.json", "src"];
// The compiled bot finds the SDK here, and npm never hears of it. Listed as a dependency, it
// could be looked up in the registry, where anyone may take its name.
const SDK_COPY = "target/node_modules/spades-sdk";
const TSC = "node_modules/typescript/lib/tsc.js";
const LOCK_FILE = "package-lock.json";
// What only editors, debuggers and other languages' error messages use.
const NOT_UPLOADED = [
  /^node_modules\/typescript\/lib\/(typescript\.|_?tsserver|_?typingsInstaller|[a-z-]+\/)/,
  /^node_modules\/(@grpc|@js-sdsl)\/.*\.map$/,
  /^node_modules\/(@grpc\/grpc-js\/src|protobufjs\/dist|@bufbuild\/protobuf\/dist\/esm)\//,
];

function fail(message) {
  console.error(message);
  process.exit(1);
}

function execute(program, ...words) {
  const { error, status } = spawnSync(program, words, { stdio: "inherit" });
  if (error) fail(`Cannot run ${program} (${error.code}); install it with Node.js 20 or later`);
  if (status !== 0) process.exit(status ?? 1);
}

function filesIn(path) {
  if (!fs.lstatSync(path).isDirectory()) return [path];
  const names = fs.readdirSync(path).sort();
  return names.flatMap((name) => filesIn(join(path, name)));
}

function remove(path) {
  fs.rmSync(path, { recursive: true, force: true });
}

function digestOf(inputs) {
  const hash = createHash("sha256");
  for (const file of inputs.flatMap(filesIn)) hash.update(fs.readFileSync(file));
  return hash.digest("hex");
}

/** Do the work unless `stamp` shows that it was finished for these very inputs. */
function whenChanged(inputs, stamp, work) {
  if (fs.existsSync(stamp) && fs.readFileSync(stamp, "utf8") === digestOf(inputs)) return;
  remove(stamp);
  work();
  // Taken afresh, as npm may have rewritten the lock file.
  fs.writeFileSync(stamp, digestOf(inputs));
}

function install() {
  const here = ["--prefix=.", "--workspaces=false", "--include=dev"];
  const quietly = ["--no-audit", "--no-fund", "--prefer-offline", "--loglevel=error"];
  // An author's lock file is obeyed, but none is made.
  execute("npm", "install", ...here, ...quietly, `--package-lock=${fs.existsSync(LOCK_FILE)}`);
  const { dependencies } = JSON.parse(fs.readFileSync(join(SDK, "package.json"), "utf8"));
  for (const [name, version] of Object.entries(dependencies)) {
    if (!fs.existsSync(join("node_modules", name))) {
      fail(`The Spades SDK needs a package; add it with npm install ${name}@${version}`);
    }
  }
}

function compileSdk() {
  remove(SDK_COPY);
  for (const part of SDK_PARTS) {
    fs.cpSync(join(SDK, part), join(SDK_COPY, part), { recursive: true });
  }
  execute(process.execPath, TSC, "--project", SDK_COPY);
}

function trim() {
  remove("node_modules/.bin");
  for (const file of filesIn("node_modules")) {
    if (NOT_UPLOADED.some((pattern) => pattern.test(file))) remove(file);
  }
}

if (Number.parseInt(process.versions.node, 10) < 20) {
  fail(`The Spades SDK needs Node.js 20 or later, and this is ${process.version}`);
}
if (!fs.existsSync("package.json")) fail("Run this in the bot's folder, beside its package.json");
const manifests = ["package.json", LOCK_FILE, join(SDK, "package.json")].filter(fs.existsSync);
whenChanged(manifests, "node_modules/.spades-installed", install);
if (process.argv.includes("--fetch")) {
  trim();
} else {
  const sources = SDK_PARTS.map((part) => join(SDK, part));
  whenChanged(sources, join(SDK_COPY, "target/.compiled"), compileSdk);
  // Or else what a deleted source file left behind would still run.
  for (const name of fs.readdirSync("target")) {
    if (name !== "node_modules") remove(join("target", name));
  }
  execute(process.execPath, TSC, "--project", ".");
}
