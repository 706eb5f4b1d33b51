# Runs the tests. If they fail, the run's summary page shows the lessons that apply.
name: Test
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - name: Test
        shell: bash # for pipefail, so that tee does not hide the failure
        run: make test 2>&1 | tee "$RUNNER_TEMP/test.log"
      - name: Install mem
        if: failure()
        run: pipx install "git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY_OWNER/memcli"
      - name: Recall
        if: failure()
        # Indented as a block of code, so that a lesson's text stays text.
        run: mem recall - < "$RUNNER_TEMP/test.log" | fold -s -w 110 | sed 's/^/    /' >> "$GITHUB_STEP_SUMMARY"
