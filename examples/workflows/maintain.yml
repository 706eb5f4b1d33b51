# Each week, archives what has faded, summarises what has piled up, and opens one pull request.
name: mem maintain
on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

jobs:
  maintain:
    runs-on: ubuntu-latest
    concurrency: mem-maintain
    permissions:
      contents: write
      pull-requests: write
    env:
      GH_TOKEN: ${{ github.token }}
      BRANCH: mem/maintain
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # decay counts the days that had a commit
      - name: Install mem
        run: pipx install "git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY_OWNER/memcli"
      - name: Maintain and consolidate
        run: |
          mem maintain
          mem consolidate --yes
          mem sync
      - name: Open or refresh the pull request
        run: |
          git add --all
          if git diff --cached --quiet; then exit 0; fi
          mem check
          mem diff HEAD > "$RUNNER_TEMP/summary.md"
          git -c user.name="github-actions[bot]" -c user.email="github-actions[bot]@users.noreply.github.com" \
            commit --message "Maintain the memory"
          git push --force origin "HEAD:refs/heads/$BRANCH"
          open=$(gh pr list --head "$BRANCH" --state open --json number,isCrossRepository \
            --jq '.[] | select(.isCrossRepository | not) | .number') # a fork's branch can have the same name
          if [ -z "$open" ]; then
            gh pr create --head "$BRANCH" --title "Maintain the memory" --body-file "$RUNNER_TEMP/summary.md"
          else
            gh pr edit "$open" --body-file "$RUNNER_TEMP/summary.md"
          fi
