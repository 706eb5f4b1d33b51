"""An endpoint of the JSON API, declared once: its role, its inputs and its description all come from here."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from jsonschema import Draft202012Validator
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from memcli import __version__
from memcli.errors import BadInput, MemError
from memcli.operations.connection import Connection
from memcli.record.model import Json
from memcli.record.secrets.scan import masked
from memcli.record.validate import check_storable, load_json
from memcli.web import result_schemas
from memcli.web.guard import refusal

TEXT: Json = {"type": "string"}
TEXTS: Json = {"type": ["string", "array"], "items": TEXT}
FLAG: Json = {"type": "boolean"}
COUNT: Json = {"type": "integer", "minimum": 0, "maximum": 10_000_000}
_STATUS = {"invalid": 400, "not_found": 404, "declined": 409}
_ERROR = {"application/json": {"schema": result_schemas.named("Error")}}
_ERRORS = {
    400: "Bad input",
    401: "No valid token",
    403: "The token's role is too low",
    404: "No such memory",
    409: "Declined",
    413: "The request is too large",
    500: "The system refused, as on a full disk, or a bug",
}


@dataclass(frozen=True)
class Endpoint:
    """The handler gets the caller's connection and the checked inputs. Its docstring is the summary."""

    method: str
    path: str
    role: str
    handler: Callable[[Connection, Json], Any]
    inputs: dict[str, Json] = field(default_factory=dict)
    required: tuple[str, ...] = ()

    @property
    def schema(self) -> Json:
        return schema_of(self.inputs, self.required)

    def route(self) -> Route:
        return Route(self.path, self._respond, methods=[self.method])

    async def _respond(self, request: Request) -> Response:
        grant = request.state.grant
        if not grant.allows(self.role):
            return refusal(403, "forbidden", f"this needs the role {self.role}")
        try:
            given = self._checked(request, await request.body())
            result = await run_in_threadpool(self.handler, request.app.state.connections.of(grant), given)
        except MemError as error:
            return refusal(
                _STATUS[error.code], error.code, masked(str(error)).encode(errors="replace").decode()
            )
        except OSError as error:
            return refusal(500, "declined", error.strerror or "the store cannot be used")
        return result if isinstance(result, Response) else JSONResponse(result)

    def _from_query(self, name: str, texts: list[str]) -> Any:
        type_ = self.inputs.get(name, TEXT)["type"]
        if len(texts) > 1 and "array" not in type_:
            raise BadInput(f"{name} is given twice")
        if "string" in type_:
            return texts[0] if len(texts) == 1 else texts
        try:
            return load_json(texts[0].lower())
        except BadInput:
            return texts[0]  # which the schema refuses by name

    def _checked(self, request: Request, body: bytes) -> Json:
        if self.method == "GET":
            given = {
                name: self._from_query(name, request.query_params.getlist(name))
                for name in request.query_params
            }
        else:
            given = load_json(body.decode(errors="replace") or "{}")
        check_storable(given)
        return check_inputs(given, self.schema)


def schema_of(inputs: Json, required: tuple[str, ...]) -> Json:
    return {"type": "object", "properties": inputs, "required": list(required), "additionalProperties": False}


def check_inputs(given: Any, schema: Json) -> Json:
    """The inputs, less those that are null."""
    if isinstance(given, dict):
        given = {name: value for name, value in given.items() if value is not None}
    for error in Draft202012Validator(schema).iter_errors(given):
        raise BadInput(f"{'.'.join(map(str, error.path)) or 'the request'}: {error.message[:200]}")
    return dict(given)


def openapi(endpoints: list[Endpoint]) -> Json:
    paths: dict[str, Json] = {}
    for endpoint in endpoints:
        name = endpoint.path.removeprefix("/api/").replace("/", "_")
        result = {"description": "Done", "content": result_schemas.content(name)}
        operation: Json = {
            "operationId": name,
            "summary": endpoint.handler.__doc__,
            "x-role": endpoint.role,
            "responses": {
                "200": result,
                **{str(status): {"description": text, "content": _ERROR} for status, text in _ERRORS.items()},
            },
        }
        if endpoint.method == "GET":
            operation["parameters"] = [
                {"name": name, "in": "query", "required": name in endpoint.required, "schema": schema}
                for name, schema in endpoint.inputs.items()
            ]
        else:
            operation["requestBody"] = {"content": {"application/json": {"schema": endpoint.schema}}}
        paths.setdefault(endpoint.path, {})[endpoint.method.lower()] = operation
    return {
        "openapi": "3.1.0",
        "info": {"title": "mem", "version": __version__},
        "paths": paths,
        "components": {
            "schemas": result_schemas.components(),
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
        "security": [{"token": []}],
    }
