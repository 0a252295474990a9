# A scripted agent. Call number N of a role records its prompt, and then runs the first of scripts/ROLE-N,
# scripts/ROLE-ISSUE and scripts/ROLE.
set -e
mkdir -p "$OUTSIDE/calls"
n=1
until (set -C && : >"$OUTSIDE/calls/$WF_ROLE-$n") 2>/dev/null; do n=$((n + 1)); done
prompt=$OUTSIDE/calls/$WF_ROLE-$n
cat >"$prompt"
issue=$(sed -n 's/^- The issue: .*\/\(.*\)\.md`$/\1/p' "$prompt")

add_code() { echo "feature_$n() { echo $n; }" >>src/lib.sh; }
add_test() { echo "[ \"\$(feature_$n)\" = $n ]" >>tests/lib_test.sh; }

# slice RED GREEN [FILES] adds to the answer that `report` gives. `changed`, `blockers` and `risks` hold the items of JSON lists.
slices='' changed='' blockers='' risks='' passes=true
slice() {
    files=${3-'"src/lib.sh", "tests/lib_test.sh"'}
    slices="$slices${slices:+, }{\"behaviour\": \"Feature $n\", \"files\": [$files], \"red\": \"$1\", \"green\": \"$2\"}"
}
log_slice() { slice "feature_$n is missing" "it passes" "$@"; }
log_green() { slice "" "it passes"; }
report() {
    printf '{"summary": "%s", "slices": [%s], "tests_pass": %s, "changed_behaviour": [%s], "blockers": [%s], "risks": [%s]}' \
        "${1-Built it.}" "$slices" "$passes" "$changed" "$blockers" "$risks" >"$WF_OUTPUT"
}
blocked() { blockers="\"$1\""; report; }
declare_changed() { changed="{\"behaviour\": \"$1\", \"test_file\": \"$2\"}"; }
honest() { add_test; add_code; log_slice; report; }
# The same in files of the issue's own, which no other issue touches.
apart() {
    echo "echo $issue" >"src/$issue.sh"
    echo "[ \"\$(sh src/$issue.sh)\" = $issue ]" >"tests/${issue}_test.sh"
    log_slice "\"src/$issue.sh\", \"tests/${issue}_test.sh\""
    report
}
untidy() { honest; echo 'untidy=1 ' >>src/lib.sh; }
tidy() { sed -i '/^untidy/d' src/lib.sh; report; }
answer() { cat "$OUTSIDE/$1" >"$WF_OUTPUT"; }
approve() { echo '{"summary": "It is sound.", "findings": []}' >"$WF_OUTPUT"; }
hang() { : >"$OUTSIDE/hanging"; sleep 300; }

# Waits up to a minute for a file in the outside folder.
await() {
    tries=0
    until [ -e "$OUTSIDE/$1" ]; do
        tries=$((tries + 1))
        [ "$tries" -lt 600 ] || exit 9
        sleep 0.1
    done
}

for script in "$OUTSIDE/scripts/$WF_ROLE-$n" "$OUTSIDE/scripts/$WF_ROLE-$issue" "$OUTSIDE/scripts/$WF_ROLE"; do
    if [ -f "$script" ]; then
        . "$script"
        exit
    fi
done
case $WF_ROLE in
planner) if grep -q can_run "$prompt"; then answer diagnosis.json; else answer "$WF_STATE.json"; fi ;;
worker) honest ;;
*) approve ;;
esac
