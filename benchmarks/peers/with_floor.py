"""The least that can be done: fetch, parse, validate."""

import http.client
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import job
from selectolax.lexbor import LexborHTMLParser

local = threading.local()


def read(url: str) -> None:
    address = urlsplit(url)
    if not hasattr(local, "connection"):
        local.connection = http.client.HTTPConnection(address.netloc)
    local.connection.request("GET", address.path)
    page = LexborHTMLParser(local.connection.getresponse().read())
    job.keep(url, [[item.css_first(css).text() for css in job.FIELDS] for item in page.css(job.RECORD)])


with ThreadPoolExecutor(job.AT_ONCE) as pool:
    list(pool.map(read, job.URLS))
job.publish()
