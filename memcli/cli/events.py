"""An audit event's time and actor, as table cells."""


def actor_name(actor: dict[str, str]) -> str:
    return " for ".join(filter(None, [actor.get("agent"), actor.get("person")]))


def shown_time(time: str) -> str:
    return time[:16].replace("T", " ")
