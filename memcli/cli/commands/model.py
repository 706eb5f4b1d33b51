from typing import Annotated, Any

import typer

from memcli.cli.options import AsJson
from memcli.cli.output import TerminalReporter, say, show_json, show_table
from memcli.search.meaning.models import Model

app = typer.Typer(help="The model that lets search find by meaning.", no_args_is_help=True)


def _model_json(model: Model, in_use: str | None) -> dict[str, Any]:
    return {"name": model.name, "kind": model.kind, "in_use": model.name == in_use, "path": str(model.folder)}


@app.command("pull")
def pull_model(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME|FOLDER]", help="A model on the hub, or a local copy.")
    ] = None,
    deep: Annotated[
        bool, typer.Option("--deep", help="The default sentence encoder, which is slower and finds more.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Fetch a model, and use it from now on.

    Example: `mem model pull --deep`
    """
    from memcli.search.meaning import models, pull

    model = pull.pull(name, TerminalReporter(), deep=deep)
    in_use = models.wanted_name()
    if as_json:
        show_json(_model_json(model, in_use))
    elif in_use == model.name:
        say(f"Search now uses {model.name}, a {model.kind} model.")
    else:
        say(f"{model.name} is ready, but MEM_MODEL is {in_use}. Unset that to use it.")


@app.command("list")
def list_(as_json: AsJson = False) -> None:
    """List the models on this machine.

    Example: `mem model list`
    """
    from memcli.search.meaning import models

    found, in_use = models.every_installed(), models.wanted_name()
    if as_json:
        show_json([_model_json(model, in_use) for model in found])
    elif not found:
        say("No model yet. `mem model pull` fetches one.")
    else:
        rows = ((model.name, model.kind, "in use" if model.name == in_use else "") for model in found)
        show_table(("name", "kind", "state"), rows)
