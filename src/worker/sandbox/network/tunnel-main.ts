// SSH's `ProxyCommand` in a sandbox: joins stdin and stdout to a host, through the step's proxy.

import { request } from 'node:http';

const [proxyPort, host = '', port] = process.argv.slice(2);
const path = `${host.includes(':') ? `[${host}]` : host}:${port}`;

function fail(reason: string): never {
  process.stderr.write(`praxis: No connection to ${path}: ${reason}\n`);
  process.exit(1);
}

request({ host: '127.0.0.1', port: proxyPort, method: 'CONNECT', path, agent: false })
  .on('error', (error) => fail(error.message))
  .on('connect', ({ statusCode, statusMessage }, socket, head) => {
    if (statusCode !== 200) fail(`the proxy answered ${statusCode} ${statusMessage}`);
    socket.on('error', (error) => fail(error.message)).on('close', () => process.stdin.destroy());
    process.stdout.on('error', () => socket.destroy()).write(head);
    process.stdin.pipe(socket).pipe(process.stdout);
  })
  .end();
