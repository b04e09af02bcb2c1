#!/usr/bin/env bash
# The step of action.yml. Its inputs come as variables, so that no text of a pull request is read by a shell.
set -euo pipefail

out=$(mktemp -d "$RUNNER_TEMP/testloop.XXXXXX")
args=(--json --html "$out/triage.html" "--repo-path=$INPUT_REPO_PATH" "--fail-on=$INPUT_FAIL_ON")
args+=("--time-limit-s=$INPUT_TIME_LIMIT_S")
[[ -z $INPUT_EXPECTED_REPORTS ]] || args+=("--expected-reports=$INPUT_EXPECTED_REPORTS")
[[ -z $INPUT_BASE ]] || args+=("--base=$INPUT_BASE")
[[ $INPUT_VERIFY != true ]] || args+=(--verify)
[[ $INPUT_BISECT != true ]] || args+=(--bisect)
args+=(--)
while IFS= read -r report; do
  [[ -z $report ]] || args+=("$report")
done <<<"$INPUT_REPORTS"

code=0
node "$GITHUB_ACTION_PATH/dist/bin/testloop.js" triage "${args[@]}" >"$out/triage.json" || code=$?
if [[ -s $out/triage.json ]]; then
  verdict=$(node -p 'JSON.parse(fs.readFileSync(0)).verdict' <"$out/triage.json")
  printf 'verdict=%s\njson=%s\nhtml=%s\n' "$verdict" "$out/triage.json" "$out/triage.html" >>"$GITHUB_OUTPUT"
  echo "Verdict: $verdict"
fi
exit "$code"
