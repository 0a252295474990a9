// gate.cjs SERVER KEY: serves Temporal over TLS to those who have the API key, and prints its port on standard error.
const fs = require("node:fs");
const http2 = require("node:http2");

const [server, key] = process.argv.slice(2);
const gate = http2.createSecureServer({ key: fs.readFileSync("gate.key"), cert: fs.readFileSync("gate.pem") });
const temporal = http2.connect(`http://${server}`);
const UNAUTHENTICATED = 16;

gate.on("stream", (client, headers) => {
  client.on("error", () => {});
  if (headers.authorization !== `Bearer ${key}`) {
    const refusal = { "content-type": "application/grpc", "grpc-status": UNAUTHENTICATED, "grpc-message": "wrong API key" };
    client.respond(refusal, { endStream: true });
    return;
  }
  const call = temporal.request({ ...headers, ":scheme": "http" });
  let trailers = {};
  call.on("error", () => client.close());
  call.on("trailers", (given) => (trailers = given));
  call.on("response", (response) => {
    if (client.destroyed) return;
    const isOver = "grpc-status" in response;
    client.respond(response, { endStream: isOver, waitForTrailers: !isOver });
    if (isOver) call.resume();
    else call.pipe(client);
  });
  client.on("wantTrailers", () => client.sendTrailers(trailers));
  client.on("close", () => call.close(http2.constants.NGHTTP2_CANCEL));
  client.pipe(call);
});

gate.listen(0, "127.0.0.1", () => console.error(JSON.stringify(gate.address())));
