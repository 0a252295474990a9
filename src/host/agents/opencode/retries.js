// OpenCode prints nothing while it retries a request, which may be for hours. This plugin prints an
// event for each retry, with the HTTP status and body that OpenCode's own notice lacks.
// @ts-check

/** @typedef {{type: string, attempt?: number, message?: string, next?: number}} Status */
/** @typedef {{event: {type: string, properties: {status?: Status, sessionID?: string}}}} Notice */

export const reportRetries = async () => {
  /** @type {{statusCode?: number, retryAfter?: string | null, body?: string}} */
  let refusal = {};
  globalThis.fetch = new Proxy(globalThis.fetch, {
    /** @type {(fetch: typeof globalThis.fetch, self: unknown, args: unknown[]) => Promise<Response>} */
    async apply(fetch, self, args) {
      refusal = {};
      /** @type {Response} */
      const response = await Reflect.apply(fetch, self, args);
      if (!response.ok) {
        const retryAfter = response.headers.get("retry-after");
        const body = await response.clone().text().catch(String);
        refusal = { statusCode: response.status, retryAfter, body: body.slice(0, 2000) };
      }
      return response;
    },
  });
  return {
    /** @type {(notice: Notice) => Promise<void>} */
    async event({ event }) {
      const { status, sessionID } = event.properties;
      if (event.type === "session.status" && status?.type === "retry") {
        process.stdout.write(JSON.stringify({ ...status, ...refusal, sessionID }) + "\n");
      }
    },
  };
};
