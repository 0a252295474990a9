# A project with a remote, in which each workflow has the agents of its demo.
cp -R "$PROJECT/fixtures/demos/handoff/project/." .
git add .
git commit -qm "Add the project"
git clone -q --bare . "$OUTSIDE/origin.git"
git remote add origin "$OUTSIDE/origin.git"
for name in plan handoff legion; do
    wf init --personal --workflow "$name" --agent "replay:$PROJECT/fixtures/demos/$name/replay.json"
done
