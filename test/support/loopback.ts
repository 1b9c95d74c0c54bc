import http from 'node:http';

/** A server on loopback. `answer` gets each request, and returns { status, headers, body }, or null to hang. */
export async function serve(answer) {
  const server = http.createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray());
    const reply = answer({
      method: request.method,
      url: new URL(request.url, address),
      headers: request.headers,
      body,
    });
    if (!reply) return;
    response.writeHead(reply.status ?? 200, { 'content-type': 'application/json', ...reply.headers });
    response.end(JSON.stringify(reply.body ?? {}));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const address = `http://127.0.0.1:${server.address().port}`;
  const stop = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  return { address, stop };
}
