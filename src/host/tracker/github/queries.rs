//! What is asked about issues. Values travel as variables, never in this text.

pub(super) const LIST: &str =
    "query Issues($owner: String!, $name: String!, $filter: IssueFilters!, $after: String) {
  repository(owner: $owner, name: $name) {
    issues(filterBy: $filter, first: 100, after: $after) {
      nodes { number state labels(first: 100) { nodes { name } } }
      pageInfo { hasNextPage endCursor }
    }
  }
}";

pub(super) const ISSUE: &str = "query Issue($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) {
    issue(number: $number) { id url title body state createdAt lastEditedAt labels(first: 100) { nodes { id name } } }
  }
}";

pub(super) const TIMELINE: &str = "query Timeline($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    issue(number: $number) {
      timelineItems(itemTypes: [ISSUE_COMMENT, LABELED_EVENT, RENAMED_TITLE_EVENT], first: 100, after: $after) {
        nodes {
          __typename
          ... on IssueComment {
            id body viewerDidAuthor lastEditedAt person: author { __typename login } editor { __typename login }
          }
          ... on LabeledEvent { id createdAt label { id } person: actor { __typename login } }
          ... on RenamedTitleEvent { previousTitle }
        }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
}";

/// For all its name, `diff` is the whole body after that edit.
pub(super) const EDITS: &str =
    "query Edits($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    issue(number: $number) {
      userContentEdits(first: 100, after: $after) {
        nodes { editedAt deletedAt diff }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
}";

pub(super) const BLOCKERS: &str = "query Blockers($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    issue(number: $number) {
      blockedBy(first: 100, after: $after) { nodes { url state } pageInfo { hasNextPage endCursor } }
    }
  }
}";

pub(super) const PERMISSION: &str = "query Permission($owner: String!, $name: String!, $login: String!) {
  repository(owner: $owner, name: $name) { collaborators(login: $login, first: 1) { edges { permission } } }
}";

pub(super) const COMMENT: &str = "mutation AddComment($input: AddCommentInput!) {
  addComment(input: $input) { commentEdge { node { id } } }
}";

pub(super) const EDIT: &str = "mutation EditComment($input: UpdateIssueCommentInput!) {
  updateIssueComment(input: $input) { clientMutationId }
}";

pub(super) const DELETE: &str = "mutation DeleteComment($input: DeleteIssueCommentInput!) {
  deleteIssueComment(input: $input) { clientMutationId }
}";

pub(super) const REMOVE_LABELS: &str =
    "mutation RemoveLabels($input: RemoveLabelsFromLabelableInput!) {
  removeLabelsFromLabelable(input: $input) { clientMutationId }
}";

pub(super) const CLOSE: &str = "mutation CloseIssue($input: CloseIssueInput!) {
  closeIssue(input: $input) { clientMutationId }
}";
