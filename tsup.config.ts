import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { defineConfig } from 'tsup';

/** Each has a file of its own, which is read only when a run needs it. */
const ON_DEMAND = ['@flakiness/sdk', '@octokit/rest', 'chalk', 'commander', 'picomatch', 'simple-git', 'valibot', 'yaml'];

const entryOf = (library: string): string => library.replace('@', '').replace('/', '-');

export default defineConfig({
  entry: {
    main: 'src/cli/main.ts',
    ...Object.fromEntries(ON_DEMAND.map((name) => [entryOf(name), createRequire(import.meta.url).resolve(name)])),
  },
  // Node loads CommonJS faster than modules, and start-up is most of what a cached run costs.
  format: 'cjs',
  target: 'node20',
  shims: true,
  clean: true,
  metafile: true,
  minify: true,
  sourcemap: true,
  loader: { '.css': 'text', '.client.js': 'text' },
  esbuildOptions: (options) => void Object.assign(options, { supported: { 'dynamic-import': false }, sourcesContent: false }),
  esbuildPlugins: [
    {
      name: 'on-demand',
      setup: (build) =>
        build.onResolve({ filter: new RegExp(`^(${ON_DEMAND.join('|')})$`) }, ({ path: name }) => ({ path: `./${entryOf(name)}.js`, external: true })),
    },
  ],
  onSuccess: () => Promise.resolve(writeLicences()),
});

/** Bundling is redistribution, so each bundled library's licence ships with it. */
function writeLicences(): void {
  const metafile = 'dist/metafile-cjs.json';
  const { outputs } = JSON.parse(fs.readFileSync(metafile, 'utf8')) as { outputs: Record<string, { inputs: object }> };
  const inputs = Object.values(outputs).flatMap((output) => Object.keys(output.inputs));
  const libraries = new Set(inputs.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  const notices = [...libraries].sort().map((dir) => {
    const manifest = JSON.parse(fs.readFileSync(path.join(dir, 'package.json'), 'utf8')) as Record<string, string>;
    const file = fs.readdirSync(dir).find((name) => /^licen[cs]e/i.test(name));
    const text = file ? fs.readFileSync(path.join(dir, file), 'utf8').trim() : 'Its package holds no licence text.';
    return `${manifest.name} ${manifest.version} (${manifest.license})\n\n${text}\n`;
  });
  fs.writeFileSync('dist/THIRD-PARTY-LICENSES.txt', notices.join(`\n${'-'.repeat(80)}\n\n`));
  fs.rmSync(metafile);
}
