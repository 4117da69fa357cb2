"""Crawlee's HTTP crawler, with its queue in memory and no ramp-up."""

import asyncio

import job
from crawlee import ConcurrencySettings
from crawlee.crawlers import ParselCrawler, ParselCrawlingContext
from crawlee.storage_clients import MemoryStorageClient


async def read(context: ParselCrawlingContext) -> None:
    items = context.selector.css(job.RECORD)
    job.keep(context.request.url, [[item.css(f"{css}::text").get() for css in job.FIELDS] for item in items])


async def main() -> None:
    width = ConcurrencySettings(
        min_concurrency=job.AT_ONCE, desired_concurrency=job.AT_ONCE, max_concurrency=job.AT_ONCE
    )
    crawler = ParselCrawler(
        request_handler=read, concurrency_settings=width, storage_client=MemoryStorageClient(), configure_logging=False
    )
    await crawler.run(job.URLS)


asyncio.run(main())
job.publish()
