# Two labelled issues in the local tracker, and an agent in place of the page's.
mkdir -p .git/wf/issues
labelled='"open": true, "labels": [{"name": "wf", "event": "1", "trusted": true}]'
echo "{\"title\": \"Round the totals\", $labelled}" >.git/wf/issues/7.json
echo "{\"title\": \"Export the totals\", $labelled, \"blocked_by\": [\"7\"]}" >.git/wf/issues/9.json
wf init --personal --agent cmd:true
