import fs from 'node:fs';
import path from 'node:path';
import { defineConfig } from 'tsup';

export default defineConfig({
  entry: { main: 'src/commands/main.ts', re2js: 'node_modules/re2js/build/index.js' },
  // Node loads CommonJS faster than modules, and start-up is most of what a cached run costs.
  format: 'cjs',
  target: 'node20',
  // Each dynamic import becomes a chunk, so a green run never loads commander, execa, simple-git, yaml or Octokit.
  splitting: true,
  // Without this tsup converts the chunks with a tool that rewrites ?. and ?? into slow helpers.
  treeshake: true,
  shims: true,
  clean: true,
  metafile: true,
  minifyWhitespace: true,
  minifySyntax: true,
  // With DEBUG=* simple-git would print git's whole environment, tokens and all.
  define: { 'process.env.DEBUG': 'globalThis.simpleGitDebug' },
  loader: { '.css': 'text', '.client.js': 'text' },
  // A require() makes no chunk, so this library is an entry, which the rest of the bundle requires when it needs it.
  esbuildPlugins: [
    {
      name: 're2js',
      setup: (build) => build.onResolve({ filter: /^re2js$/ }, () => ({ path: './re2js.js', external: true })),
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
    const text = file
      ? fs.readFileSync(path.join(dir, file), 'utf8').trim()
      : `Its package has no licence file. It names ${manifest.author} as its author.`;
    return `${manifest.name} ${manifest.version} (${manifest.license})\n\n${text}\n`;
  });
  fs.writeFileSync('dist/THIRD-PARTY-LICENSES.txt', notices.join(`\n${'-'.repeat(80)}\n\n`));
  fs.rmSync(metafile);
}
