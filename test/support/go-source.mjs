const IMPORTS = {
  ...Object.fromEntries(['flag', 'fmt', 'os', 'strings', 'syscall', 'testing', 'time'].map((name) => [name, name])),
  exec: 'os/exec',
  http: 'net/http',
  probe: 'example.com/m/probe',
};

/** A Go file that imports whichever of the usual packages its code names, and any others given. */
export function goFile(name, code, others = []) {
  const used = Object.entries(IMPORTS).filter(([prefix]) => new RegExp(`\\b${prefix}\\.[A-Z]`).test(code));
  const imports = [...used.map(([, path]) => `"${path}"`), ...others.map((path) => `_ "${path}"`)];
  return `package ${name}\n\nimport (${imports.join('; ')})\n\n${code}\n`;
}

/** The file DIR/NAME_test.go, from each test's name and body. */
export function goTests(dir, tests, extra = '') {
  const name = dir.split('/').at(-1);
  const functions = Object.entries(tests).map(([test, body]) => `func ${test}(t *testing.T) { ${body} }`);
  return { [`${dir}/${name}_test.go`]: goFile(name, [...functions, extra].join('\n')) };
}

export const failsOnce = (name) => `if probe.Run("${name}") == 1 { t.Fatal("connection reset") }`;

export const range = (length) => Array.from({ length }, (_, at) => at);
