"""Scrapy, with its logging and extensions that cost time turned off."""

from collections.abc import AsyncIterator

import job
import scrapy
from scrapy.crawler import CrawlerProcess
from scrapy.http import HtmlResponse


class Items(scrapy.Spider):
    name = "items"

    async def start(self) -> AsyncIterator[scrapy.Request]:
        for url in job.URLS:
            yield scrapy.Request(url)

    def parse(self, response: HtmlResponse) -> None:
        items = response.css(job.RECORD)
        job.keep(response.url, [[item.css(f"{css}::text").get() for css in job.FIELDS] for item in items])


process = CrawlerProcess(
    {
        "CONCURRENT_REQUESTS": job.AT_ONCE,
        "CONCURRENT_REQUESTS_PER_DOMAIN": job.AT_ONCE,
        "DOWNLOAD_DELAY": 0,
        "LOG_LEVEL": "ERROR",
        "TELNETCONSOLE_ENABLED": False,
    }
)
process.crawl(Items)
process.start()
job.publish()
