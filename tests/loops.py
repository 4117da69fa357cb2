import asyncio
from concurrent.futures import ThreadPoolExecutor


def run_in_thread(coroutine):
    """Runs a coroutine in a thread, as pytest-playwright leaves a loop running in the main one."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, coroutine).result()
