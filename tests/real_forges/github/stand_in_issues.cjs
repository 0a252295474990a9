// The stand-in's issues. Each is its first text and a list of `events`, from which the rest follows.
//
// An event has a time `at`, a login `by` (null once the account is deleted), and one of `label`,
// `unlabel`, `comment`, `title`, `body` and `close`. An app's login ends in "[bot]".

// The original and the latest 99.
const MOST_VERSIONS = 100;

const same = (one, other) => one.toLowerCase() === other.toLowerCase();
const having = (field) => (event) => field in event;
const showLabel = (name) => ({ id: `LA_${name}`, name });
const showActor = (by) => by && { __typename: by.endsWith("[bot]") ? "Bot" : "User", login: by.replace("[bot]", "") };
const stateOf = (issue) => (issue.events.some(having("close")) ? "CLOSED" : "OPEN");
const textOf = (field, issue, end) => issue.events.slice(0, end).findLast(having(field))?.[field] ?? issue[field];

function labelsOf(issue) {
  const names = new Set();
  for (const { label, unlabel } of issue.events) {
    if (label) names.add(label);
    names.delete(unlabel);
  }
  return [...names];
}

// Newest first. An issue that was never edited has none.
function versionsOf(issue) {
  const edits = issue.events.filter(having("body"));
  const all = edits.length ? [issue, ...edits.slice(1 - MOST_VERSIONS)] : [];
  return all.reverse().map(({ at, body, isDeleted }) => ({
    editedAt: at,
    deletedAt: isDeleted ? at : null,
    diff: isDeleted ? null : body,
  }));
}

const passes = ({ since, states, labels }) => (issue) =>
  (!since || [issue, ...issue.events].some(({ at, edited }) => Date.parse(edited?.at ?? at) >= Date.parse(since))) &&
  (!states || states.includes(stateOf(issue))) &&
  (!labels || labelsOf(issue).some((name) => labels.some((wanted) => same(name, wanted))));

// Gives the fields of the repository and the mutations, for one request.
module.exports = (world, { paged, fail, checkBody }) => {
  const idOf = (issue, index) => `E_${issue.number}_${index}`;
  const lost = (id) => fail("NOT_FOUND", `Could not resolve to a node with the global id of '${id}'`);
  const issueWith = (id) => world.issues.find(({ number }) => `I_${number}` === id) ?? lost(id);
  const numbered = (number) =>
    world.issues.find((issue) => issue.number === number) ??
    fail("NOT_FOUND", `Could not resolve to an Issue with the number of ${number}.`);

  function showEvent(issue, { at, by, label, comment, edited, title, isDeleted }, index) {
    const [common, actor] = [{ id: idOf(issue, index), createdAt: at }, showActor(by)];
    if (label) return { ...common, type: "LABELED_EVENT", __typename: "LabeledEvent", actor, label: showLabel(label) };
    if (title) {
      const previousTitle = textOf("title", issue, index);
      return { ...common, type: "RENAMED_TITLE_EVENT", __typename: "RenamedTitleEvent", actor, previousTitle };
    }
    if (!comment || isDeleted) return {};
    const edit = { lastEditedAt: edited?.at, editor: showActor(edited?.by) };
    const facts = { author: actor, body: comment, viewerDidAuthor: by === world.viewer };
    return { ...common, type: "ISSUE_COMMENT", __typename: "IssueComment", ...facts, ...edit };
  }

  const showIssue = (issue) => ({
    id: `I_${issue.number}`,
    number: issue.number,
    url: `https://${world.host}/${issue.repository ?? "acme/shop"}/issues/${issue.number}`,
    title: textOf("title", issue),
    body: textOf("body", issue),
    state: stateOf(issue),
    createdAt: issue.at,
    lastEditedAt: issue.events.findLast(having("body"))?.at,
    // GitHub allows an issue no more labels than fit on a page.
    labels: { nodes: labelsOf(issue).map(showLabel) },
    userContentEdits: paged(versionsOf(issue), MOST_VERSIONS / 2),
    // A blocker is a number, or an issue of another `repository`.
    blockedBy: (args) => paged((issue.blockedBy ?? []).map((it) => showIssue(it.repository ? it : numbered(it))))(args),
    timelineItems: (args) => {
      const items = issue.events.map((event, index) => showEvent(issue, event, index));
      return paged(items.filter(({ type }) => args.itemTypes.includes(type)))(args);
    },
  });

  // The clock moves on by an hour with each change, and not otherwise.
  function stamp() {
    const at = world.now;
    world.now = new Date(Date.parse(at) + 3_600_000).toISOString().replace(".000", "");
    return { at, by: world.viewer };
  }

  function add(id, event) {
    const issue = issueWith(id);
    return idOf(issue, issue.events.push({ ...stamp(), ...event }) - 1);
  }

  function changeComment(id, fields) {
    const [, number, index] = id.split("_");
    const event = issueWith(`I_${number}`).events[index];
    Object.assign(event?.comment && !event.isDeleted ? event : lost(id), fields, { edited: stamp() });
    return {};
  }

  const changeLabels = (field) => ({ input }) => {
    input.labelIds.forEach((id) => add(input.labelableId, { [field]: id.replace("LA_", "") }));
    return {};
  };

  return {
    repository: {
      issue: ({ number }) => showIssue(numbered(number)),
      issues: (args) => paged(world.issues.filter(passes(args.filterBy)).map(showIssue))(args),
      collaborators: ({ login }) => ({ edges: world.roles[login] ? [{ permission: world.roles[login] }] : [] }),
    },
    mutations: {
      addComment: ({ input }) => ({
        commentEdge: { node: { id: add(input.subjectId, { comment: checkBody(input).body }) } },
      }),
      updateIssueComment: ({ input }) => changeComment(input.id, { comment: checkBody(input).body }),
      deleteIssueComment: ({ input }) => changeComment(input.id, { isDeleted: true }),
      addLabelsToLabelable: changeLabels("label"),
      removeLabelsFromLabelable: changeLabels("unlabel"),
      closeIssue: ({ input }) => {
        add(input.issueId, { close: true });
        return {};
      },
    },
  };
};
