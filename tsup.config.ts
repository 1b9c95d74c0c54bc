import fs from 'node:fs';
import path from 'node:path';
import { defineConfig, type Options } from 'tsup';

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
  esbuildPlugins: [requireEntry('re2js'), keepInOneChunk('src/commands/test/command.ts')],
  onSuccess: () => Promise.resolve(writeLicences()),
});

type Plugin = NonNullable<Options['esbuildPlugins']>[number];

/** A require() makes no chunk, so such a library is an entry, which the rest of the bundle requires when it needs it. */
function requireEntry(name: string): Plugin {
  return {
    name,
    setup: (build) =>
      build.onResolve({ filter: new RegExp(`^${name}$`) }, () => ({ path: `./${name}.js`, external: true })),
  };
}

/**
 * esbuild makes a chunk for each set of dynamic imports that share a file, so a green run would load some 60 of them.
 * If every dynamic import also imports `file`, then it and all that it imports are one chunk.
 */
function keepInOneChunk(file: string): Plugin {
  return {
    name: 'one-chunk',
    setup(build) {
      build.onResolve({ filter: /^\./ }, async ({ kind, path: name, importer, resolveDir }) => {
        if (kind !== 'dynamic-import' || importer.includes('node_modules')) return null;
        const target = await build.resolve(name, { kind: 'import-statement', resolveDir });
        return { path: path.relative('.', target.path), namespace: 'lazy' };
      });
      build.onLoad({ filter: /./, namespace: 'lazy' }, ({ path: target }) => ({
        contents: `import ${JSON.stringify(`./${file}`)}; export * from ${JSON.stringify(`./${target}`)};`,
        resolveDir: '.',
      }));
    },
  };
}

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
