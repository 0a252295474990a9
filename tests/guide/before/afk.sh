# The demo's project without its issues, and agents that replay the demo but ask about the second issue.
demo=$PROJECT/fixtures/demos/afk
cp -R "$demo/project/." .
rm -r docs
git add .
git commit -qm "Add the project"

cp -R "$demo/edits" "$OUTSIDE"
python3 - "$demo/replay.json" >"$OUTSIDE/replay.json" <<'END'
import copy, json, sys

calls = json.load(open(sys.argv[1]))["calls"]
del calls[0]["output"]["issues"][2:]
second = [index for index, call in enumerate(calls) if call.get("state") == "plan"][1]
calls.insert(second, copy.deepcopy(calls[second]))
calls[second]["output"]["blockers"] = ["The issue does not say how a shift is written."]
for call in calls:
    call.update(pause_ms=0, usage={"input_tokens": 900, "output_tokens": 30, "cost_usd": 0.1})
    if "findings" in call["output"]:
        call["output"]["findings"] = []
# With no findings, nobody fixes anything.
calls = [call for call in calls if "span-fix" not in str(call.get("copy"))]
print(json.dumps({"calls": calls}))
END
wf init --personal --agent "replay:$OUTSIDE/replay.json"
