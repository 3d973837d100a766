"""What kind of store a location names. Hooks ask this, so it imports nothing."""


def is_server(location: str | None) -> bool:
    return (location or "").lower().startswith(("http://", "https://"))
