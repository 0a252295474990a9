// A stand-in for GitHub's GraphQL API on a Unix socket. It checks and runs each request against
// GitHub's published schema, and keeps its state in world.json, which tests read and edit.
//
// Usage: node stand_in.cjs SCHEMA_INSTALL_FOLDER WORK_FOLDER
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const http = require("node:http");
const issuesOf = require("./stand_in_issues.cjs");

const modules = `${process.argv[2]}/node_modules`;
const { buildClientSchema, graphqlSync } = require(`${modules}/graphql`);
const published = JSON.parse(fs.readFileSync(`${modules}/@octokit/graphql-schema/schema.json`));
const schema = buildClientSchema(published.data ?? published, { assumeValid: true });
process.chdir(process.argv[3]);

// Far below GitHub's 100, so that short lists have several pages.
const PAGE = 2;
const NO_TOKEN = "API rate limit exceeded for 127.0.0.1. (Authenticated requests get a higher rate limit.)";
let world;

const git = (...args) => execFileSync("git", ["-C", "remote.git", ...args], { encoding: "utf8" }).trim();

function fail(type, message) {
  throw Object.assign(new Error(message), { type });
}

const paged = (items, most = PAGE) => ({ first, after }) => {
  if (!(first <= 100)) fail("MISSING_PAGINATION_BOUNDARIES", "`first` must be given, and at most 100.");
  const start = Number(after ?? 0);
  const end = start + Math.min(first, most);
  return { nodes: items.slice(start, end), pageInfo: { hasNextPage: end < items.length, endCursor: `${end}` } };
};

const headOf = (pull) => pull.headRefOid ?? git("rev-parse", `refs/heads/${pull.headRefName}`);

const showReview = (review, index) => ({
  __typename: "PullRequestReview",
  id: `PRR_${index}`,
  state: review.state,
  body: review.body ?? "",
  author: review.login && { __typename: "User", login: review.login },
  commit: { oid: review.oid },
  comments: paged(review.comments ?? []),
  isWriter: review.isWriter ?? true,
});

const showCheck = (check) =>
  check.context
    ? { __typename: "StatusContext", ...check }
    : {
        __typename: "CheckRun",
        status: check.conclusion ? "COMPLETED" : "IN_PROGRESS",
        checkSuite: { id: `CS_${check.run ?? 1}` },
        ...check,
        annotations: { nodes: check.annotations ?? [] },
      };

// A run of the workflow CI, unless it names another `app`.
const showSuite = ({ conclusion, app, event = "push" }, index) => ({
  id: `CS_${index + 1}`,
  url: `https://${world.host}/acme/shop/commit/0/checks?check_suite_id=${index + 1}`,
  status: conclusion ? "COMPLETED" : "QUEUED",
  conclusion,
  app: { slug: app ?? "github-actions" },
  workflowRun: app ? null : { event, runNumber: index + 1, workflow: { id: "W_1", name: "CI" } },
});

// A fine-grained token is refused each check run, and not the list.
const guarded = (check) =>
  world.isFineGrained && !check.context
    ? Object.assign(new Error("Resource not accessible by personal access token"), { type: "FORBIDDEN" })
    : showCheck(check);

const showCommit = () => ({
  __typename: "Commit",
  checkSuites: paged(world.suites.map(showSuite)),
  statusCheckRollup: world.checks.length ? { contexts: paged(world.checks.map(guarded)) } : null,
});

const showRule = (context) => ({
  parameters: { __typename: "RequiredStatusChecksParameters", requiredStatusChecks: [{ context }] },
});

const showPull = (pull) => ({
  id: `PR_${pull.number}`,
  url: `https://${world.host}/acme/shop/pull/${pull.number}`,
  isCrossRepository: false,
  isDraft: pull.draft ?? false,
  mergeable: "MERGEABLE",
  mergeStateStatus: "CLEAN",
  isMergeQueueEnabled: false,
  isInMergeQueue: false,
  ...world.facts,
  ...pull,
  headRefOid: () => headOf(pull),
  latestOpinionatedReviews: (args) =>
    paged(world.reviews.map(showReview).filter((review) => review.isWriter || !args.writersOnly))(args),
  commits: { nodes: [{ commit: showCommit }] },
  baseRef: {
    branchProtectionRule: () => fail("FORBIDDEN", "Resource not accessible by integration"),
    refUpdateRule: { requiredStatusCheckContexts: world.protected },
    rules: paged(world.ruled.map(showRule)),
  },
});

const repository = {
  id: "R_1",
  label: ({ name }) => (world.labels.includes(name) ? { id: `LA_${name}` } : null),
  pullRequests: (args) =>
    args.last
      ? { nodes: world.pulls.slice(-args.last).map(showPull) }
      : paged(world.pulls.filter((pull) => pull.headRefName === args.headRefName).reverse().map(showPull))(args),
  pullRequest: ({ number }) =>
    showPull(
      world.pulls.find((pull) => pull.number === number) ??
        fail("NOT_FOUND", `Could not resolve to a PullRequest with the number of ${number}.`),
    ),
  object: showCommit,
  defaultBranchRef: { target: showCommit },
};

// A mutation of an open pull request.
const change = (act) => ({ input }) => {
  const pull = world.pulls.find(({ number }) => `PR_${number}` === (input.pullRequestId ?? input.id));
  if (pull.state !== "OPEN") fail("UNPROCESSABLE", "Pull Request is not open");
  if (input.expectedHeadOid && input.expectedHeadOid !== headOf(pull)) {
    fail("UNPROCESSABLE", "Head branch was modified. Review and try the merge again.");
  }
  act(pull, input);
  return {};
};

const checkBody = (input) =>
  [...(input.body ?? "")].length > 65536 ? fail("UNPROCESSABLE", "Body is too long (maximum is 65536 characters)") : input;

const rootWith = (issues) => ({
  ...issues.mutations,
  repository: ({ owner, name }) =>
    `${owner}/${name}` === "acme/shop"
      ? { ...repository, ...issues.repository }
      : fail("NOT_FOUND", "Could not resolve to a Repository."),
  node: ({ id }) => world.reviews.map(showReview).find((review) => review.id === id),
  createPullRequest: ({ input }) => {
    checkBody(input);
    const isSame = (pull) => pull.headRefName === input.headRefName && !pull.isCrossRepository;
    if (world.pulls.some((pull) => isSame(pull) && pull.state === "OPEN")) {
      fail("UNPROCESSABLE", `A pull request already exists for acme:${input.headRefName}.`);
    }
    if (git("rev-list", `${input.baseRefName}..${input.headRefName}`) === "") {
      fail("UNPROCESSABLE", `No commits between ${input.baseRefName} and ${input.headRefName}`);
    }
    world.pulls.push({ number: world.pulls.length + 1, state: "OPEN", ...input });
    return { pullRequest: showPull(world.pulls.at(-1)) };
  },
  createLabel: ({ input: { name } }) => {
    if (name.length > 50 || world.labels.includes(name)) fail("UNPROCESSABLE", "Name is too long, or has been taken");
    world.labels.push(name);
    return { label: { id: `LA_${name}` } };
  },
  addLabelsToLabelable: ({ input }) => {
    const pull = world.pulls.find(({ number }) => `PR_${number}` === input.labelableId);
    if (!pull) return issues.mutations.addLabelsToLabelable({ input });
    pull.labelIds = [...new Set([...(pull.labelIds ?? []), ...input.labelIds])];
    return {};
  },
  updatePullRequest: change((pull, input) => Object.assign(pull, checkBody(input))),
  closePullRequest: change((pull) => Object.assign(pull, { state: "CLOSED", headRefOid: headOf(pull) })),
  enablePullRequestAutoMerge: change((pull, { mergeMethod }) => {
    const { mergeStateStatus, isMergeQueueEnabled } = showPull(pull);
    if (!world.allowsAutoMerge) fail("UNPROCESSABLE", "Pull request Auto merge is not allowed for this repository");
    if (isMergeQueueEnabled) pull.isInMergeQueue = true;
    else if (mergeStateStatus === "CLEAN") fail("UNPROCESSABLE", "Pull request Pull request is in clean status");
    else pull.autoMergeRequest = { enabledAt: "2026-01-01T00:00:00Z", mergeMethod };
  }),
  disablePullRequestAutoMerge: change((pull) => delete pull.autoMergeRequest),
  dequeuePullRequest: change((pull) => delete pull.isInMergeQueue),
  // As for an administrator, no rule stops this.
  mergePullRequest: change((pull, { mergeMethod }) => {
    if (mergeMethod !== "SQUASH") fail("UNPROCESSABLE", "Merge commits are not allowed on this repository.");
    const [base, head] = [`refs/heads/${pull.baseRefName}`, headOf(pull)];
    git("update-ref", base, git("commit-tree", "-p", base, "-m", pull.title, `${head}^{tree}`));
    Object.assign(pull, { state: "MERGED", headRefOid: head });
  }),
});

function run({ query, variables }) {
  const rootValue = rootWith(issuesOf(world, { paged, fail, checkBody }));
  const { data, errors } = graphqlSync({ schema, source: query, variableValues: variables, rootValue });
  return { data, errors: errors?.map(({ message, path, originalError }) => ({ type: originalError?.type, path, message })) };
}

// The first entry of `world.script` is used up by the next request with the operation `on`. It can
// `set` fields of the world first, give a `reply` of its own, `drop` the connection, or `hang`
// "before" or "after" the request takes effect.
function answer(request, body, response) {
  world = JSON.parse(fs.readFileSync("world.json"));
  const operation = body.query.match(/^\w+ (\w+)/)[1];
  world.requests.push({ operation, url: request.headers.host + request.url });
  const cue = world.script[0]?.on === operation ? world.script.shift() : {};
  Object.assign(world, cue.set);
  let reply = cue.reply;
  if (request.headers.authorization !== `token ${world.token}`) reply = [401, { message: "Bad credentials" }];
  if (!request.headers.authorization) reply = [403, { message: NO_TOKEN }];
  if (!cue.drop && cue.hang !== "before") reply ??= [200, run(body)];
  fs.writeFileSync("world.json", JSON.stringify(world));
  if (cue.hang) return fs.writeFileSync("hanging", "");
  if (cue.drop) return request.socket.destroy();
  const date = new Date(world.now).toUTCString();
  response.writeHead(reply[0], { "Content-Type": "application/json; charset=utf-8", Date: date });
  response.end(JSON.stringify(reply[1]));
}

// The one part of the REST API: a job's log, which is behind a redirect.
function answerWithLog({ url }, response) {
  const job = url.match(/^\/repos\/acme\/shop\/actions\/jobs\/(\d+)\/logs$/)?.[1];
  if (job) return response.writeHead(302, { Location: `/${job}` }).end();
  const log = JSON.parse(fs.readFileSync("world.json")).logs[url.slice(1)];
  response.writeHead(log ? 200 : 404, { "Content-Type": "text/plain" }).end(log);
}

http
  .createServer((request, response) => {
    if (request.method === "GET") return answerWithLog(request, response);
    const chunks = [];
    request.on("data", (chunk) => chunks.push(chunk));
    request.on("end", () => answer(request, JSON.parse(Buffer.concat(chunks)), response));
  })
  .listen("api.sock", () => console.log("ready"));
// It ends with the test that started it, however that ends.
process.stdin.on("end", () => process.exit()).resume();
