# The run `night`, stopped at its cap on cost.
cat >"$OUTSIDE/twice.kdl" <<'END'
workflow twice format=1 start=work
role author
state work { agent author text=One; agent author text=Two; end success }
END
usage='{"input_tokens": 900, "output_tokens": 30, "cost_usd": 0.8}'
echo "{\"calls\": [{\"role\": \"author\", \"times\": 2, \"usage\": $usage}]}" >"$OUTSIDE/replay.json"
wf run "$OUTSIDE/twice.kdl" --id night --max-cost 0.8 --agent "replay:$OUTSIDE/replay.json" || [ $? = 4 ]
