# A scripted agent. Call number N of a role records its prompt, and then runs scripts/ROLE-N, or else scripts/ROLE.
set -e
mkdir -p "$OUTSIDE/calls"
n=1
while [ -e "$OUTSIDE/calls/$WF_ROLE-$n" ]; do n=$((n + 1)); done
prompt=$OUTSIDE/calls/$WF_ROLE-$n
cat >"$prompt"

# A worker knows where to write only from its prompt.
log_file=$(sed -n 's/^\*\*The TDD log\*\*, `\([^`]*\)`.*/\1/p' "$prompt")
report_file=$(sed -n 's/^\*\*The report\*\*, `\([^`]*\)`.*/\1/p' "$prompt")

add_code() { echo "feature_$n() { echo $n; }" >>src/lib.sh; }
add_test() { echo "[ \"\$(feature_$n)\" = $n ]" >>tests/lib_test.sh; }
log() { printf '%s\n' "$@" >>"$log_file"; }
log_slice() { log "Files: ${1-src/lib.sh, tests/lib_test.sh}" "RED: feature_$n is missing" "GREEN: it passes"; }
report() { printf '%s\n' "Changed src/lib.sh and tests/lib_test.sh." "${@:-Result: pass}" >"$report_file"; }
honest() { add_test; add_code; log_slice; report; }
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

for script in "$OUTSIDE/scripts/$WF_ROLE-$n" "$OUTSIDE/scripts/$WF_ROLE"; do
    if [ -e "$script" ]; then
        . "$script"
        exit
    fi
done
case $WF_ROLE in
planner) if grep -q can_run "$prompt"; then answer diagnosis.json; else answer "$WF_STATE.json"; fi ;;
worker) honest ;;
*) approve ;;
esac
