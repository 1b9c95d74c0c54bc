/** A file's text, which the bundler and the test runner both inline. */
declare module '*?raw' {
  const text: string;
  export default text;
}
