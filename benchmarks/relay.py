"""A model server whose answers are files, so that a model with no API can answer: `python -m benchmarks.relay FOLDER`.

Each new request is written to FOLDER/KIND/ID.md and refused. Once ID.json stands beside it, that is the answer.
"""

from __future__ import annotations

import argparse
import hashlib
import json
from functools import partial
from pathlib import Path

from fixtures_sites.model_server import Call, Raw, completion, error, serve_model

UNANSWERED = "This request has no answer yet"


def answer(folder: Path, call: Call) -> Raw:
    schema = json.dumps(call.body["response_format"]["json_schema"]["schema"])
    text = f"{call.body['messages'][0]['content']}\n{call.prompt}\nJSON Schema of the reply: {schema}\n"
    # An exam is kept apart, as whoever answers it must not have seen the last good record.
    kind = "exam" if call.name == "read" and "customs_tariff_number" in call.prompt else call.name
    request = folder / kind / f"{hashlib.sha1(text.encode()).hexdigest()[:10]}.md"
    if (reply := request.with_suffix(".json")).exists():
        return completion(reply.read_text(encoding="utf-8"), usage=None)
    request.parent.mkdir(parents=True, exist_ok=True)
    request.write_text(text, encoding="utf-8")
    return error(404, message=UNANSWERED)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    with serve_model(partial(answer, parser.parse_args().folder)) as server:
        print(f"OPENAI_BASE_URL={server.url}", flush=True)
        server.stopping.wait()


if __name__ == "__main__":
    main()
