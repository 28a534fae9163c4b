// Builds the page and both halves of the bridge into the Python package, where they are committed.
// Usage: node build.js [output folder]
import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { build } from "vite";

const root = import.meta.dirname;
const backend = resolve(root, "../backend/dsh_loadout");
const output = resolve(process.argv[2] ?? `${backend}/static`);
const constant = (file, name) => readFileSync(`${backend}/${file}`, "utf8").match(`${name} = "(.+)"`)[1];
const version = constant("__init__.py", "__version__");
const harness = (name) => constant("harness/runtime.py", name);
const define = {
  VERSION: JSON.stringify(version),
  HARNESS_RELEASE: JSON.stringify(harness("HARNESS_RELEASE")),
};
const shared = { root, configFile: false, logLevel: "warn", define };

await build({
  ...shared,
  // Relative addresses let the page work under the harness's proxy, at any prefix.
  base: "./",
  build: {
    outDir: `${output}/page`,
    emptyOutDir: true,
    modulePreload: { polyfill: false },
    assetsInlineLimit: 0,
    // What every view needs is one file, which compresses better than two dozen. The entry stays apart, because it
    // awaits a language, which imports from that file.
    rolldownOptions: {
      output: {
        codeSplitting: {
          groups: [{ name: "first", tags: ["$initial"], test: (id) => !/main\.tsx|index\.html/.test(id) }],
        },
      },
    },
  },
});

const bridge = { ...shared, publicDir: false };
await build({
  ...bridge,
  build: { outDir: `${output}/bridge`, emptyOutDir: true, ssr: "bridge/host/index.ts", target: "node22" },
});
await build({
  ...bridge,
  build: {
    outDir: `${output}/bridge`,
    emptyOutDir: false,
    minify: false,
    lib: { entry: "bridge/browser/index.ts", formats: ["iife"], name: "loadout", fileName: () => "client.js" },
  },
});

// The harness finds the browser half through this file. It also tells the model's provider this name and version.
const manifest = {
  name: "dsh-loadout",
  version,
  type: "module",
  exports: { ".": "./index.js", "./client": "./client.js", "./package.json": "./package.json" },
  // A harness outside this range disables the bridge's row with a warning, and its turns go on.
  engines: { dsh: `>=${harness("OLDEST_SUPPORTED")} <${harness("FIRST_UNSUPPORTED")}` },
  dsh: { client: { platform: "web" } },
};
writeFileSync(`${output}/bridge/package.json`, `${JSON.stringify(manifest, null, 2)}\n`);
