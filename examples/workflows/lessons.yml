# A failing job that finds the cure writes it down, and one pull request brings the lessons of all jobs home.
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
        run: pipx install "git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY_OWNER/memcli"
      # Your own script or agent. It calls `mem write CURE --symptom ERROR` once it has found a cure.
      - name: Look for the cure
        if: failure()
        env:
          SHARD: ${{ matrix.shard }}
        run: if [ -e .github/diagnose ]; then .github/diagnose "$RUNNER_TEMP/test.log"; fi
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

  # No concurrency group: there a waiting job is cancelled by the next, and its lessons would be lost.
  remember:
    needs: test
    if: failure()
    runs-on: ubuntu-latest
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
        run: pipx install "git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY_OWNER/memcli"
      - name: Open or extend the pull request
        run: |
          pull_requests() { # the state, and the field to print; a fork's branch can have the same name
            gh pr list --head "$BRANCH" --state "$1" --json "$2,isCrossRepository" \
              --jq ".[] | select(.isCrossRepository | not) | .$2"
          }
          git config user.name "github-actions[bot]"
          git config user.email "github-actions[bot]@users.noreply.github.com"
          cat "$RUNNER_TEMP"/lessons/*.jsonl > "$RUNNER_TEMP/all.jsonl"
          for tries_left in {9..0}; do # another run may push first
            git checkout --detach "$GITHUB_SHA"
            tip=$(git ls-remote origin "refs/heads/$BRANCH" | cut -f 1)
            closed=$(pull_requests closed headRefOid)
            if [[ -n $tip && $closed != *$tip* ]]; then
              git fetch --depth 1 origin "$BRANCH"
              git checkout --detach FETCH_HEAD
            fi
            mem import "$RUNNER_TEMP/all.jsonl" --from json --dedup
            git add .mem
            if git diff --cached --quiet; then exit 0; fi
            mem check --staged
            mem diff HEAD > "$RUNNER_TEMP/summary.md"
            git commit --message "Add lessons from CI"
            if git push --force-with-lease="$BRANCH:$tip" origin "HEAD:refs/heads/$BRANCH"; then break; fi
            if [ "$tries_left" = 0 ]; then exit 1; fi
          done
          if [ -z "$(pull_requests open number)" ] &&
            gh pr create --head "$BRANCH" --title "Lessons from CI" --body-file "$RUNNER_TEMP/summary.md"; then
            exit 0
          fi
          gh pr comment "$(pull_requests open number)" --body-file "$RUNNER_TEMP/summary.md"
