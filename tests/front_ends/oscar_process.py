"""Starting the django-oscar shop of `oscar_shop.py`."""

import json
import subprocess
from contextlib import contextmanager

from tests.front_ends.installed import HERE, program


@contextmanager
def serving_oscar(folder, products):
    """Gives the shop's port."""
    (folder / "products.json").write_text(json.dumps(products))
    command = [program("python"), HERE / "oscar_shop.py", folder]
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True) as server,
    ):
        try:
            port = server.stdout.readline().strip()
            assert port, (folder / "log").read_text()
            yield int(port)
        finally:
            server.terminate()
