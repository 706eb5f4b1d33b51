from pathlib import Path

from memcli.cli.options import AsJson, NoModel
from memcli.cli.output import TerminalReporter, say, show_json
from memcli.operations.init import init
from memcli.search.meaning.model_in_use import pull_if_missing


def init_command(
    no_model: NoModel = False,
    as_json: AsJson = False,
) -> None:
    """Create the repo's store, `.mem/`, and fetch a model for search. Safe to run again.

    Example: `mem init`
    """

    folder, created = init(Path.cwd())
    model = None if no_model else pull_if_missing(TerminalReporter())
    if model and not as_json:
        say(f"Search finds by meaning with {model.name}.")
    if as_json:
        show_json({"path": str(folder), "created": created})
    elif created:
        say(f"Created {folder}. Commit it with your code.")
        say('Next: `mem write "..."` adds a memory, and `mem adopt` connects your agents.')
    else:
        say(f"{folder} is there already.")
