# After a merge, takes hand edits into the store and new memories into the agent files.
# Where main is protected it keeps one pull request up to date; let Actions create those in the repo's settings.
name: Sync memories
on:
  push:
    branches: [main]
permissions:
  contents: write
  pull-requests: write
concurrency: mem-sync # a waiting run is replaced by the next, which does its work too
jobs:
  sync:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          ref: main # its tip, which may have moved while this run waited
          fetch-depth: 0 # history tells a deleted section from one that a merge dropped
      - name: Install mem
        run: pipx install "git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY_OWNER/memcli"
      - name: Sync
        run: mem sync
      - name: Push what changed, or propose it
        env:
          GH_TOKEN: ${{ github.token }}
          BRANCH: mem/sync
        run: |
          git add --all
          if git diff --cached --quiet; then exit 0; fi
          mem check # a push with this token starts no workflow that would
          git config user.name "github-actions[bot]"
          git config user.email "github-actions[bot]@users.noreply.github.com"
          git commit --message "Sync memories"
          if git push; then exit 0; fi
          git push --force origin "HEAD:refs/heads/$BRANCH"
          mem diff HEAD~ > "$RUNNER_TEMP/body.md"
          open=$(gh pr list --head "$BRANCH" --state open --json number,isCrossRepository \
            --jq '.[] | select(.isCrossRepository | not) | .number') # a fork's branch can have the same name
          if [ -z "$open" ]; then
            gh pr create --head "$BRANCH" --title "Sync memories" --body-file "$RUNNER_TEMP/body.md"
          else
            gh pr edit "$open" --body-file "$RUNNER_TEMP/body.md"
          fi
