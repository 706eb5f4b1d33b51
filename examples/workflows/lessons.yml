# A failing job writes down a lesson, and one pull request brings the lessons of all jobs home.
name: Test
on:
  push:
    branches: [main]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      - name: Test
        shell: bash # for pipefail
        env:
          SHARD: ${{ matrix.shard }}
        run: make test 2>&1 | tee "$RUNNER_TEMP/test.log"
      - name: Install mem
        if: failure()
        run: pipx install "git+https://github.com/YOUR-ORG/memcli@v0.1.0"
      # Put your own diagnosis here: a script, or an agent that calls `mem write`.
      - name: Write the lesson
        if: failure()
        run: |
          if error=$(grep --max-count 1 --ignore-case 'error:' "$RUNNER_TEMP/test.log"); then
            mem write "The tests can fail in CI with: $error" --tag ci
          fi
      - name: Export the new lessons
        if: failure()
        env:
          JOB: ${{ strategy.job-index }}
        run: |
          mkdir -p "$RUNNER_TEMP/lessons"
          mem export --to json --kind lesson --since "$GITHUB_SHA" > "$RUNNER_TEMP/lessons/$JOB.jsonl"
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: lessons-${{ strategy.job-index }}
          path: ${{ runner.temp }}/lessons
          overwrite: true

  remember:
    needs: test
    if: failure()
    runs-on: ubuntu-latest
    concurrency: mem-lessons
    permissions:
      contents: write
      pull-requests: write
    env:
      GH_TOKEN: ${{ github.token }}
      BRANCH: mem/lessons
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: lessons-*
          merge-multiple: true
          path: ${{ runner.temp }}/lessons
      - name: Install mem
        run: pipx install "git+https://github.com/YOUR-ORG/memcli@v0.1.0"
      - name: Open or extend the pull request
        run: |
          open=$(gh pr list --head "$BRANCH" --state open --json number,isCrossRepository \
            --jq '.[] | select(.isCrossRepository | not) | .number')
          if [ -n "$open" ]; then
            git fetch --depth 1 origin "$BRANCH"
            git checkout --detach FETCH_HEAD
          fi
          cat "$RUNNER_TEMP"/lessons/*.jsonl > "$RUNNER_TEMP/all.jsonl"
          mem import "$RUNNER_TEMP/all.jsonl" --from json --dedup
          git add .mem
          if git diff --cached --quiet; then exit 0; fi
          mem check --staged
          mem diff HEAD > "$RUNNER_TEMP/summary.md"
          git config user.name "github-actions[bot]"
          git config user.email "github-actions[bot]@users.noreply.github.com"
          git commit --message "Add lessons from CI"
          if [ -n "$open" ]; then
            git push origin "HEAD:refs/heads/$BRANCH"
            gh pr comment "$open" --body-file "$RUNNER_TEMP/summary.md"
          else
            git push --force origin "HEAD:refs/heads/$BRANCH" # over what a closed pull request left
            gh pr create --head "$BRANCH" --title "Lessons from CI" --body-file "$RUNNER_TEMP/summary.md"
          fi
