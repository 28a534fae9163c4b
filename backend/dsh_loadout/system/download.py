"""Downloads one archive, over HTTPS at every hop, up to the size limit."""

from collections.abc import Mapping
from pathlib import Path

import aiofiles
import httpx

from dsh_loadout.system.environment import LOOPBACK_HOSTS, proxy_for
from dsh_loadout.system.limits import ARCHIVE_PACKED_BYTES, in_mib
from dsh_loadout.system.progress import Report
from dsh_loadout.wire.problems import Fault

SILENCE_SECONDS = 60


async def download(url: str, file: Path, environment: Mapping[str, str], report: Report) -> None:
    async def require_https(request: httpx.Request) -> None:
        # Plain HTTP is for a server on this machine that the user named, never for one that a redirect names.
        if request.url.scheme != "https" and not (local and request.url.host in LOOPBACK_HOSTS):
            raise Fault.INSECURE_URL.refusal(url)

    report("connecting", None, None)
    try:
        host = httpx.URL(url).host
        local = host in LOOPBACK_HOSTS
        async with (
            httpx.AsyncClient(
                follow_redirects=True,
                timeout=SILENCE_SECONDS,
                event_hooks={"request": [require_https]},
                transport=httpx.AsyncHTTPTransport(proxy=proxy_for(host, environment)),
            ) as client,
            client.stream("GET", url, headers={"accept-encoding": "identity"}) as response,
        ):
            if not response.is_success:
                raise Fault.DOWNLOAD_FAILED.refusal(url, reason=f"HTTP {response.status_code} {response.reason_phrase}")
            await _save(response, url, file, report)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise Fault.DOWNLOAD_FAILED.refusal(url, reason=str(error) or type(error).__name__) from error


async def _save(response: httpx.Response, url: str, file: Path, report: Report) -> None:
    total = int(response.headers.get("content-length", 0)) or None
    async with aiofiles.open(file, "wb") as output:
        async for chunk in response.aiter_raw():
            if max(total or 0, response.num_bytes_downloaded) > ARCHIVE_PACKED_BYTES:
                raise Fault.TOO_LARGE.refusal(url, limit=in_mib(ARCHIVE_PACKED_BYTES))
            await output.write(chunk)
            report("downloading", response.num_bytes_downloaded, total)
