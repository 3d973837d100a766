"""Errors as HTTP replies."""

from starlette.responses import JSONResponse

from remanent import errors

STATUSES: dict[type[Exception], int] = {
    errors.TooLarge: 413,
    errors.InvalidInput: 400,
    errors.Unauthenticated: 401,
    errors.PermissionDenied: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.Tampered: 409,
    errors.RateLimited: 429,
    errors.TimedOut: 408,
    errors.ModelError: 424,
    errors.StoreError: 503,
}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}


def refusal(error: errors.RemanentError) -> JSONResponse:
    status = next((status for kind, status in STATUSES.items() if isinstance(error, kind)), 500)
    message = str(error).encode(errors="replace").decode()
    return JSONResponse({"error": {"code": error.code, "message": message}}, status, _HEADERS.get(status))
