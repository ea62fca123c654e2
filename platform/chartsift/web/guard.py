"""Lets a request through only with a token, for this site's own name, and from this site's own pages.

A browser sends a host's cookies to all of its ports, and so to any other user's server on this machine. So the pages
stand under a random path, the base, that only a token reveals, and the cookie is for that path alone.
"""

import re
import secrets
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from chartsift.config import Ui
from chartsift.web.access_log import AccessLog
from chartsift.web.sessions import Sessions
from chartsift.web.tokens import Access, Tokens, new_token, token_hash

_COOKIE = "chartsift"
PASSIVE = "chartsift-passive"  # the header of a request that a page makes by itself, which keeps no session open
_LOOPBACK = re.compile(r"(127(\.\d{1,3}){3}|localhost|\[::1])(:\d+)?")  # any port, since a tunnel may have its own
_ANY_BASE = re.compile(r"^/s/[0-9a-f]+(?=/|$)")
_FIXED_FILES = ("/_next/", "/vendor/", "/chartsift/", "/favicon", "/manifest.json")
_HEADERS = {"Referrer-Policy": "same-origin", "X-Content-Type-Options": "nosniff"}
# On top of any policy that a page has itself: nothing is loaded from or sent to anywhere else, by Dagster's UI either.
_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; form-action 'self'; frame-ancestors 'none'"
_SIGN_IN = (Path(__file__).parent / "templates" / "sign_in.html").read_text(encoding="utf-8")


def new_base() -> str:
    """Make the random path that all pages are served under."""
    return f"/s/{secrets.token_hex(10)}"


class Guard:
    """Checks and logs every request. It puts the visitor's `Access` in `scope["user"]`, and logs `scope["logged"]`."""

    def __init__(self, app: ASGIApp, base: str, tokens: Tokens, log: AccessLog, owner: str, settings: Ui) -> None:
        self.token = new_token()  # the owner's, good until the server stops
        self.sessions = Sessions(settings.idle_minutes)
        self._app, self._base, self._tokens, self._log, self._owner = app, base, tokens, log, owner
        self._settings = settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = HTTPConnection(scope)
        method, path = scope.get("method", "WEBSOCKET"), _ANY_BASE.sub("", scope["path"]) or "/"
        in_link = request.query_params.get("token")
        given = in_link or request.headers.get("authorization", "").partition(" ")[2]
        cookie = request.cookies.get(_COOKIE, "") if scope["path"].startswith(self._base) else ""

        def access_now() -> Access | None:
            hashed = token_hash(given) if given else self.sessions.token_of(cookie)
            return Access(self._owner) if hashed == token_hash(self.token) else self._tokens.access(hashed)

        access = access_now()
        refusal = self._refusal(request, method, access, by_cookie=not given)
        if not refusal and PASSIVE not in request.headers and path != "/graphql":  # Dagster's UI polls that
            self.sessions.use(cookie)

        # A refused path is a stranger's words, and may be a mistyped link with its token.
        logged: dict[str, Any] = {"who": access and access.who, "method": method} | ({} if refusal else {"path": path})
        if not refusal and re.fullmatch(r"[A-Za-z]{1,60}", operation := request.query_params.get("op", "")):
            logged["operation"] = operation  # how Dagster's UI names a GraphQL request

        async def send_out(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers.append("Content-Security-Policy", _POLICY)
                if refusal or in_link or not path.startswith(_FIXED_FILES):
                    headers["Cache-Control"] = "no-store"
                    self._log.write(**logged, status=message["status"])
            elif message["type"] == "websocket.accept":
                self._log.write(**logged, status=101)
            await send(message)

        if refusal and scope["type"] == "websocket":
            self._log.write(**logged, status=403)
            await send({"type": "websocket.close", "code": 1008})
        elif refusal:
            await refusal(scope, receive, send_out)
        elif in_link and method == "GET":
            self.sessions.end(cookie)
            await self._sign_in(request, token_hash(in_link), path)(scope, receive, send_out)
        elif (method, path) == ("POST", "/sign-out"):
            self.sessions.end(cookie)
            await JSONResponse({})(scope, receive, send_out)
        else:
            inside = self._base + path
            scope = {**scope, "path": inside, "raw_path": quote(inside).encode(), "user": access, "logged": logged}
            if scope["type"] == "websocket":
                await self._serve_websocket(access_now, scope, receive, send_out)
            else:
                await self._app(scope, receive, send_out)

    def _refusal(self, request: HTTPConnection, method: str, access: Access | None, by_cookie: bool) -> Response | None:
        """Return a refusal if the request names another host, comes from another site's page, or is not signed in."""
        host, origin, named = (
            request.headers.get("host", "").lower(),
            request.headers.get("origin"),
            self._settings.origin,
        )
        own = [named] if named else []  # a proxy may pass a request on under this machine's name
        if _LOOPBACK.fullmatch(host):
            own.append(f"http{'s' * bool(self._settings.certificate)}://{host}")
        elif f"https://{host.removesuffix(':443')}" != named:  # a name that someone else's DNS points at this machine
            return PlainTextResponse("Open this at the address in your link.", 403)
        # Browsers name the origin of all but plain reads. A script that sends its token itself has none.
        if origin not in own and (origin is not None or (by_cookie and method not in ("GET", "HEAD"))):
            return PlainTextResponse("This needs a token, or must come from chartsift's own pages.", 403)
        return None if access else HTMLResponse(_SIGN_IN, 401)

    def _sign_in(self, request: HTTPConnection, hashed: str, path: str) -> Response:
        """Swap a link's token for a cookie, so that the token stays in no address bar or Referer header."""
        query = urlencode([pair for pair in request.query_params.multi_items() if pair[0] != "token"])
        response = RedirectResponse(quote(self._base + path) + (query and f"?{query}"), 303)
        secure = bool(self._settings.certificate or self._settings.url)
        cookie = self.sessions.start(hashed)
        response.set_cookie(_COOKIE, cookie, path=self._base, secure=secure, httponly=True, samesite="lax")
        return response

    async def _serve_websocket(
        self, access: Callable[[], Access | None], scope: Scope, receive: Receive, send: Send
    ) -> None:
        """Pass a websocket's messages on until its token is revoked or its session ends."""
        closed = False

        async def is_revoked() -> bool:
            nonlocal closed
            if not closed and not access():
                closed = True
                await send({"type": "websocket.close", "code": 1008})
            return closed

        async def receive_checked() -> Message:
            message = await receive()
            if message["type"] == "websocket.receive" and await is_revoked():
                return {"type": "websocket.disconnect", "code": 1008}
            return message

        async def send_checked(message: Message) -> None:
            if not await is_revoked():
                await send(message)

        await self._app(scope, receive_checked, send_checked)
