"""Downloads one file, over HTTPS at every hop, up to a limit. No body is ever expanded, whatever its encoding."""

import asyncio
import contextlib
from collections.abc import Mapping
from pathlib import Path

import aiofiles
import httpx2

from dsh_loadout.system.environment import LOOPBACK_HOSTS, proxy_for
from dsh_loadout.system.limits import in_mib
from dsh_loadout.system.progress import Report
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import Fault

SILENCE_SECONDS = 60
# As many as a browser follows.
MOST_REDIRECTS = 20


async def download(url: str, file: Path, limit: int, environment: Mapping[str, str], report: Report) -> None:
    report("connecting", None, None)
    try:
        # Making a transport imports much of the client, and reads the system's certificates.
        transport = await asyncio.to_thread(
            httpx2.AsyncHTTPTransport, proxy=proxy_for(httpx2.URL(url).host, environment)
        )
        async with (
            httpx2.AsyncClient(timeout=SILENCE_SECONDS, transport=transport) as client,
            contextlib.aclosing(await _follow(client, url)) as response,
        ):
            if not response.is_success:
                raise Fault.DOWNLOAD_FAILED.refusal(url, reason=f"HTTP {response.status_code} {response.reason_phrase}")
            await _save(response, url, file, limit, report)
    except httpx2.TimeoutException as error:
        raise Fault.DOWNLOAD_FAILED.refusal(url, reason=Phrase.NO_ANSWER.of(seconds=SILENCE_SECONDS)) from error
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise Fault.DOWNLOAD_FAILED.refusal(url, reason=str(error) or type(error).__name__) from error


async def _follow(client: httpx2.AsyncClient, url: str) -> httpx2.Response:
    """Follows redirects by hand, because the client would read and expand the body of each without bound."""
    request = client.build_request("GET", url, headers={"accept-encoding": "identity"})
    is_local = request.url.host in LOOPBACK_HOSTS
    for _ in range(MOST_REDIRECTS + 1):
        # Plain HTTP is for a server on this machine that the user named, never for one that a redirect names.
        if request.url.scheme != "https" and not (is_local and request.url.host in LOOPBACK_HOSTS):
            raise Fault.INSECURE_URL.refusal(url)
        response = await client.send(request, stream=True)
        if response.next_request is None:
            return response
        await response.aclose()
        request = response.next_request
    raise Fault.DOWNLOAD_FAILED.refusal(url, reason=Phrase.TOO_MANY_REDIRECTS.of(count=MOST_REDIRECTS))


async def _save(response: httpx2.Response, url: str, file: Path, limit: int, report: Report) -> None:
    total = int(response.headers.get("content-length", 0)) or None
    async with aiofiles.open(file, "wb") as output:
        async for chunk in response.aiter_raw():
            if max(total or 0, response.num_bytes_downloaded) > limit:
                raise Fault.TOO_LARGE.refusal(url, limit=in_mib(limit))
            await output.write(chunk)
            report("downloading", response.num_bytes_downloaded, total)
