// Over ACP, OpenCode reports only its last request's tokens, and an error without its HTTP status.
// This plugin prints both as `opencode run` does.
// @ts-check

/** @typedef {{type: string, properties: {part?: {type: string}, error?: {name: string}}}} Notice */

export const reportSteps = async () => ({
  /** @type {(notice: {event: Notice}) => Promise<void>} */
  async event({ event }) {
    const { part, error } = event.properties;
    if (event.type === "message.part.updated" && part?.type === "step-finish") {
      process.stdout.write(JSON.stringify({ type: "step_finish", part }) + "\n");
    } else if (event.type === "session.error" && error?.name === "APIError") {
      process.stdout.write(JSON.stringify({ type: "error", error }) + "\n");
    }
  },
});
