"""Getting a file's bytes from a host that limits the rate of requests, or that breaks off."""

import requests
from requests.adapters import HTTPAdapter
from tenacity import retry, retry_if_exception_type, stop_after_attempt
from urllib3.exceptions import ConnectTimeoutError, ProxyError
from urllib3.util import Retry

from driverlab.errors import DataUnavailable, HostUnreachable

# A busy host is waited for, as its Retry-After asks or else for 4 minutes in all. An absent one is not.
PATIENCE = Retry(
    total=8, connect=1, other=1, backoff_factor=1, status_forcelist=[408, 429, 500, 502, 503, 504]
)
SILENT_SECONDS = 30


def download(url: str) -> bytes:
    try:
        return _get(url)
    except requests.RequestException as error:
        reason = getattr(error.args[0], "reason", None) if error.args else None
        # urllib3 counts a refused connection and an unknown name as kinds of time-out.
        if isinstance(reason, ConnectTimeoutError | ProxyError):
            raise HostUnreachable("the host cannot be reached") from error
        raise DataUnavailable(str(reason or error)) from error


# urllib3 retries until the headers have come. This covers a body that breaks off.
@retry(
    retry=retry_if_exception_type(requests.exceptions.ChunkedEncodingError),
    stop=stop_after_attempt(3),
    reraise=True,
)
def _get(url: str) -> bytes:
    with requests.Session() as session:
        for scheme in "http://", "https://":
            session.mount(scheme, HTTPAdapter(max_retries=PATIENCE))
        response = session.get(url, timeout=SILENT_SECONDS)
        response.raise_for_status()
        return response.content
