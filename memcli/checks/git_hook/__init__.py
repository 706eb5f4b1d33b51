"""Running `mem check --staged` before each commit, beside whatever hooks a team has."""
