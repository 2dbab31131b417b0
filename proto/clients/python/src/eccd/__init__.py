"""A client of eccd. Concurrent calls are merged, so that the server runs them side by side.

with eccd.Client("http://127.0.0.1:7748", token=token) as client:
    signature = client.sign(key="tokens", message=b"hi").signature
"""

from . import messages
from ._bulk import BulkResult
from ._client import AsyncClient, Client
from ._errors import Error

__all__ = ["AsyncClient", "BulkResult", "Client", "Error", "messages"]
