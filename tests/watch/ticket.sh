# Plays every role of `ticket`. The run issue-N adds features/N.sh and its test.
set -e
prompt=$(tee -a "$OUTSIDE/prompts")
n=${WF_RUN#issue-}
code=features/$n.sh test=tests/${n}_test.sh
case $prompt in
*'Checks failed on the pull request'*) wish=mended ;;
*'A reviewer asks for changes'*) wish=explained ;;
*'conflicts with newer commits'*) wish=merged ;;
*) wish='' ;;
esac

case $WF_ROLE/$WF_STATE in
planner/survey) echo '{"issues": [], "suite_command": "sh tests/run.sh"}' ;;
planner/*)
    printf '{"kind": "feature", "implementation_files": ["%s"], "test_files": ["%s"], "inline_test_files": [],
        "other_files": [], "test_command": "sh tests/run.sh", "format_command": "", "environment": "", "testable": true,
        "blockers": [], "commit_subject": "Add feature %s", "commit_body": "It also fixes #1, @author."}' "$code" "$test" "$n"
    ;;
worker/*)
    mkdir -p features
    printf 'echo %s\n' "$n" >"$code"
    [ -z "$wish" ] || echo "# $wish" >>"$code"
    echo "[ \"\$(sh $code)\" = $n ]" >"$test"
    [ ! -e "$OUTSIDE/worker" ] || . "$OUTSIDE/worker"
    printf '{"summary": "Built it.", "slices": [{"behaviour": "Feature %s", "files": ["%s"], "red": "it is missing",
        "green": "it passes"}], "tests_pass": true, "changed_behaviour": [], "blockers": [], "risks": []}' "$n" "$code"
    ;;
*) echo '{"summary": "It is sound.", "findings": []}' ;;
esac >"$WF_OUTPUT"
