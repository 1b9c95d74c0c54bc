import { expect, test } from 'vitest';
import { parseDeclarations } from '../../../src/go/source/declarations.js';

const textsOf = (source) => parseDeclarations(source).map(({ text }) => text);

test('each kind of declaration has its names', () => {
  const source = `package p
import ("os"; x "io")
var a, b = 1, f(c, d)
var (
  e int
  g = func() { var inner int }
)
const ( H = iota; I )
type List[T any] struct{ next *List[T] }
func (l *List[T]) Push(v T) {}
func (List[K, V]) pop() {}
func Größe[T any](v T) struct{ n int } { return struct{ n int }{} }`;
  expect(parseDeclarations(source).map(({ kind, names, receiver = '' }) => `${kind} ${receiver}:${names}`)).toEqual([
    ...['var :a,b', 'var :e', 'var :g', 'const :H,I', 'type :List', 'method List:Push', 'method List:pop'],
    'func :Größe',
  ]);
});

test('comments and literals hide nothing and declare nothing', () => {
  const source = [
    '/* func A() { */ var r, s = \'"\', "} // \\" \\\\" // it\'s `',
    "var t = `\nfunc B() {\\`; var u = '\\''",
    'func C() { use(r /* s */, "t") }',
  ].join('\n');
  const declarations = parseDeclarations(source);
  expect(declarations.flatMap(({ names }) => names)).toEqual(['r', 's', 't', 'u', 'C']);
  expect(declarations.at(-1).identifiers).toEqual(new Set(['use', 'r']));
});

test('layout, comments, a byte order mark and CRLF leave the text as it was', () => {
  const spread = '\uFEFFpackage p\n// Doc.\nfunc F() {\n\ta := g(\n\t\t1, // one\n\t\t`x\ny`,\n\t) /*\n*/ a++\n}\n';
  expect(textsOf(spread.replaceAll('\n', '\r\n'))).toEqual(textsOf('package p; func F(){a:=g(1,`x\ny`);a++}'));
});

test.for([
  ['var a = "x y"', 'var a = "x  y"'],
  ['func F() { return\ng() }', 'func F() { return g() }'],
  ['var a = b & ^c', 'var a = b &^ c'],
  ['//go:embed a.txt\nvar s string', '//go:embed b.txt\nvar s string'],
])('%j differs from %j', ([left, right]) => expect(textsOf(left)).not.toEqual(textsOf(right)));

test.for(['var a = "x\n"', 'var a = `x', "var a = 'x", '/*/', 'func F() {', 'func F() { ) }', '}', 'pakage p', 'func'])(
  '%j is unknown',
  (source) => expect(parseDeclarations(source)).toBe('unknown'),
);

test('a literal of many megabytes and deep nesting do not overflow the stack', () => {
  const source = `var a = "${'\\x00'.repeat(3e6)}"\nvar b = ${'('.repeat(1e5)}1${')'.repeat(1e5)}`;
  expect(parseDeclarations(source).flatMap(({ names }) => names)).toEqual(['a', 'b']);
});
