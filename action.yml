name: testloop triage
description: Says whether a red test run may ship, with proof, in the job's summary and as annotations.

inputs:
  reports:
    description: Paths or globs of the run's reports, one a line. With none, the tests are run.
    default: ""
  expected-reports:
    description: How many reports there should be, so that a missing shard is seen.
    default: ""
  repo-path:
    description: The repository, or a folder of it.
    default: .
  base:
    description: The revision to compare with. By default the pull request's base, or else testloop's own choice.
    default: ${{ github.event.pull_request.base.sha }}
  verify:
    description: Whether to rerun each failure here and at the base. The job needs the project's toolchain and dependencies.
    default: "true"
  bisect:
    description: Whether to name the commit that broke each test.
    default: "false"
  fail-on:
    description: The mildest finding that fails the step. One of never, critical, regression, unknown, conditional and any.
    default: unknown
  time-limit-s:
    description: Seconds for running and rerunning tests.
    default: "1200"

outputs:
  verdict:
    description: GO, CONDITIONAL_GO, INVESTIGATE or NO_GO.
    value: ${{ steps.triage.outputs.verdict }}
  json:
    description: The path of the whole result.
    value: ${{ steps.triage.outputs.json }}
  html:
    description: The path of the HTML report.
    value: ${{ steps.triage.outputs.html }}

runs:
  using: composite
  steps:
    - name: Build testloop
      shell: bash
      working-directory: ${{ github.action_path }}
      run: test -f dist/bin/testloop.js || npm run --silent setup
    - id: triage
      name: Judge the run
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/packaging/action.sh"
      env:
        INPUT_REPORTS: ${{ inputs.reports }}
        INPUT_EXPECTED_REPORTS: ${{ inputs.expected-reports }}
        INPUT_REPO_PATH: ${{ inputs.repo-path }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_VERIFY: ${{ inputs.verify }}
        INPUT_BISECT: ${{ inputs.bisect }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_TIME_LIMIT_S: ${{ inputs.time-limit-s }}
