# Every role of AFK, as an agent that takes two seconds over each call.
issue=$(sed -n 's/^- The issue: .*\/\(.*\)\.md`$/\1/p')
sleep 2
tests='for t in tests/*.sh; do [ ! -e $t ] || sh $t || exit; done'
case $WF_STATE in
survey)
    issues=$(seq 8 | sed 's/.*/{"id": "&", "title": "Issue &", "labels": [], "blocked_by": []}/' | paste -sd, -)
    echo "{\"issues\": [$issues], \"suite_command\": \"$tests\"}"
    ;;
plan)
    echo "{\"implementation_files\": [\"src/*\"], \"test_files\": [\"tests/*\"], \"inline_test_files\": [], \"other_files\": [],
        \"test_command\": \"$tests\", \"format_command\": \"\", \"environment\": \"\", \"testable\": true, \"blockers\": [],
        \"commit_subject\": \"Do issue $issue\", \"commit_body\": \"\"}"
    ;;
implement)
    mkdir -p src tests
    echo true >"src/$issue.sh"
    echo "sh src/$issue.sh || exit 1" >"tests/$issue.sh"
    echo '{"summary": "Done.", "slices": [], "tests_pass": true, "changed_behaviour": [], "blockers": [], "risks": []}'
    ;;
*) echo '{"summary": "It is sound.", "findings": []}' ;;
esac >"$WF_OUTPUT"
