#!/bin/sh
# The main job, on a copy of examples/shop. Needs `mem` and git on the PATH.
set -eu
example=$(cd "$(dirname "$0")/shop" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export HOME="$scratch" MEM_HOME="$scratch/home" # so that none of your agents is connected
unset XDG_CONFIG_HOME CLAUDE_CONFIG_DIR CODEX_HOME COPILOT_HOME GEMINI_CLI_HOME CLINE_MCP_SETTINGS_PATH

run() {
  printf '\n$ %s\n' "$1"
  eval "$1"
}

cp -R "$example" "$scratch/shop"
cd "$scratch/shop"
git init --quiet

run 'mem adopt --yes --no-model'
run 'mem write "Start Postgres before the integration tests: docker compose up -d db" --key start-postgres --symptom "ECONNREFUSED 127.0.0.1:5432"'
run 'mem search "why do the integration tests fail" --limit 3'
run 'echo "Error: connect ECONNREFUSED 127.0.0.1:5432" | mem recall -'
run 'mem read start-postgres'
run 'mem export --to claude-md --kind lesson'

for format in agents-md claude-md cursor memories mcp-jsonl; do
  run "mem export --to $format --origin $format --out ../back"
done
diff -r "$example" ../back
printf '\nEvery file came back with the same bytes.\n'

run 'mem sync'
run 'tail -n 11 AGENTS.md'
