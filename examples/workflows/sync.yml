# After a merge, takes hand edits into the store and new memories into the agent files.
# Where main is protected it keeps one pull request up to date; let Actions create those in the repo's settings.
name: Sync memories
on:
  push:
    branches: [main]
permissions:
  contents: write
  pull-requests: write
concurrency: mem-sync
jobs:
  sync:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          ref: main # its tip, which may have moved while this run waited
          fetch-depth: 0 # history tells a deleted section from one that a merge dropped
      - name: Install mem
        run: pipx install "git+https://github.com/YOUR-ORG/memcli@v0.1.0"
      - name: Sync
        run: mem sync
      - name: Push what changed, or propose it
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          git add --all
          if git diff --cached --quiet; then exit 0; fi
          git config user.name "github-actions[bot]"
          git config user.email "github-actions[bot]@users.noreply.github.com"
          git commit --message "Sync memories"
          if git push; then exit 0; fi
          git push --force origin HEAD:refs/heads/mem/sync
          if [ -z "$(gh pr list --head mem/sync --json number --jq '.[].number')" ]; then
            mem diff HEAD~ > "$RUNNER_TEMP/body.md"
            gh pr create --head mem/sync --title "Sync memories" --body-file "$RUNNER_TEMP/body.md"
          fi
