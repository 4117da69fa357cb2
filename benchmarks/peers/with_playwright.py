"""Playwright with one context, a few pages that are used again, and one `evaluate` for each address."""

import asyncio
import json
from collections.abc import Iterator

import job
from playwright.async_api import BrowserContext, async_playwright

READ = """() => new Promise(done => {
  const rows = () => [...document.querySelectorAll('.item')];
  const read = () => rows().length && done(JSON.stringify(
    rows().map(item => ['h3', '.price', '.sku'].map(css => item.querySelector(css).textContent))));
  new MutationObserver(read).observe(document, {childList: true, subtree: true});
  read();
})"""


async def work(context: BrowserContext, urls: Iterator[str]) -> None:
    page = await context.new_page()
    for url in urls:
        await page.goto(url, wait_until="domcontentloaded")
        job.keep(url, json.loads(await page.evaluate(READ)))


async def main() -> None:
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=job.JOB["browser"])
        context, urls = await browser.new_context(), iter(job.URLS)
        await asyncio.gather(*(work(context, urls) for _ in job.URLS[: job.AT_ONCE]))
        await browser.close()


asyncio.run(main())
job.publish()
