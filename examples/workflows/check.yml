# Checks the memories in a pull request, and lists the changed ones on the run's summary page.
name: Check memories
on: pull_request
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # history tells which rules are copies of each other
      - name: Install mem
        run: pipx install "git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY_OWNER/memcli"
      - name: Summarise
        run: mem diff HEAD^1 >> "$GITHUB_STEP_SUMMARY"
      # Without --strict, a hand edit of AGENTS.md is only a notice. sync.yml takes it in after the merge.
      - name: Check
        run: mem check --github
