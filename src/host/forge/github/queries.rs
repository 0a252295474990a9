//! What is asked of GitHub's GraphQL API. Values travel as variables, never in this text.

pub(super) const REPOSITORY: &str = "query Repository($owner: String!, $name: String!) {
  repository(owner: $owner, name: $name) { id }
}";

pub(super) const FIND: &str = "query Find($owner: String!, $name: String!, $branch: String!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequests(headRefName: $branch, orderBy: {field: CREATED_AT, direction: DESC}, first: 100, after: $after) {
      nodes { number url state headRefOid isCrossRepository }
      pageInfo { hasNextPage endCursor }
    }
  }
}";

pub(super) const PULL: &str = "query Pull($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      id number url state headRefOid isCrossRepository isDraft mergeable mergeStateStatus
      reviewDecision isMergeQueueEnabled isInMergeQueue autoMergeRequest { enabledAt }
    }
  }
}";

pub(super) const CHECKS: &str =
    "query Checks($owner: String!, $name: String!, $head: GitObjectID!, $after: String) {
  repository(owner: $owner, name: $name) {
    object(oid: $head) { ... on Commit { statusCheckRollup { contexts(first: 100, after: $after) {
      nodes {
        __typename
        ... on CheckRun {
          name status conclusion detailsUrl title summary startedAt
          checkSuite { id }
          annotations(first: 50) { nodes { annotationLevel path message location { start { line } } } }
        }
        ... on StatusContext { context state targetUrl description }
      }
      pageInfo { hasNextPage endCursor }
    } } } }
  }
}";

pub(super) const SUITES: &str =
    "query Suites($owner: String!, $name: String!, $head: GitObjectID!, $after: String) {
  repository(owner: $owner, name: $name) {
    object(oid: $head) { ... on Commit { checkSuites(first: 100, after: $after) {
      nodes { id status conclusion url app { slug } workflowRun { event runNumber workflow { id name } } }
      pageInfo { hasNextPage endCursor }
    } } }
  }
}";

/// GitHub refuses only checks that exist, so this asks where some are likely.
pub(super) const RIGHTS: &str = "query Rights($owner: String!, $name: String!) {
  repository(owner: $owner, name: $name) {
    defaultBranchRef { target { ...checks } }
    pullRequests(last: 5) { nodes { commits(last: 1) { nodes { commit { ...checks } } } } }
  }
}
fragment checks on Commit {
  checkSuites(first: 5) { nodes { status } }
  statusCheckRollup { contexts(first: 20) { nodes { ... on CheckRun { name } } } }
}";

/// Administrators see `branchProtectionRule`, others `refUpdateRule`. `rules` are the rulesets.
pub(super) const RULES: &str = "query Rules($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) { baseRef {
      branchProtectionRule { requiredStatusCheckContexts }
      refUpdateRule { requiredStatusCheckContexts }
      rules(first: 100, after: $after) {
        nodes { parameters { ... on RequiredStatusChecksParameters { requiredStatusChecks { context } } } }
        pageInfo { hasNextPage endCursor }
      }
    } }
  }
}";

/// Anyone can review in a public repository, and a stranger's words must not become the work order.
pub(super) const REVIEWS: &str =
    "query Reviews($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      latestOpinionatedReviews(writersOnly: true, first: 100, after: $after) {
        nodes { id state body author { login } commit { oid } }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
}";

pub(super) const COMMENTS: &str = "query Comments($id: ID!, $after: String) {
  node(id: $id) { ... on PullRequestReview { comments(first: 100, after: $after) {
    nodes { path body }
    pageInfo { hasNextPage endCursor }
  } } }
}";

pub(super) const LABEL: &str = "query Label($owner: String!, $name: String!, $label: String!) {
  repository(owner: $owner, name: $name) { id label(name: $label) { id } }
}";

pub(super) const CREATE_LABEL: &str = "mutation CreateLabel($input: CreateLabelInput!) {
  createLabel(input: $input) { label { id } }
}";

pub(super) const ADD_LABELS: &str = "mutation AddLabels($input: AddLabelsToLabelableInput!) {
  addLabelsToLabelable(input: $input) { clientMutationId }
}";

pub(super) const CREATE: &str = "mutation Create($input: CreatePullRequestInput!) {
  createPullRequest(input: $input) { pullRequest { number url state headRefOid isCrossRepository } }
}";

pub(super) const UPDATE: &str = "mutation Update($input: UpdatePullRequestInput!) {
  updatePullRequest(input: $input) { clientMutationId }
}";

pub(super) const ENABLE_AUTO_MERGE: &str =
    "mutation Enable($input: EnablePullRequestAutoMergeInput!) {
  enablePullRequestAutoMerge(input: $input) { clientMutationId }
}";

pub(super) const DISABLE_AUTO_MERGE: &str =
    "mutation Disable($input: DisablePullRequestAutoMergeInput!) {
  disablePullRequestAutoMerge(input: $input) { clientMutationId }
}";

pub(super) const DEQUEUE: &str = "mutation Dequeue($input: DequeuePullRequestInput!) {
  dequeuePullRequest(input: $input) { clientMutationId }
}";

pub(super) const MERGE: &str = "mutation Merge($input: MergePullRequestInput!) {
  mergePullRequest(input: $input) { clientMutationId }
}";

pub(super) const CLOSE: &str = "mutation Close($input: ClosePullRequestInput!) {
  closePullRequest(input: $input) { clientMutationId }
}";
