import io
import json
from datetime import UTC, datetime

import pytest
import sqlalchemy as sa

from scraper_agent.deliver.delivery import Delivery
from scraper_agent.deliver.spool import Spool
from scraper_agent.store import Store
from scraper_agent.target.load import target_from

ODD = '50% "off"; --'
EXAMPLES = [
    {"plan": "A", "price": 1.5, "on": "2026-03-04", "tags": ["x"], ODD: True, "tiers": [{"seats": 2}]},
    {"plan": "'); DROP TABLE plans; --", "price": 2},
]
A, B = EXAMPLES


@pytest.fixture
def deliver(tmp_path):
    """Publishes records as a run does, and gives those that are printed. `during` and `after` surround the commit."""

    def deliver(records, output, run_id="r", during=lambda: None, after=lambda: None, held=(), **keys):
        keys = {"url": "https://example.com", "examples": EXAMPLES, "key": "plan", "output": output} | keys
        target, stream = target_from(keys, tmp_path, "plans"), io.StringIO()
        with Store(tmp_path / "state") as store, Spool(target) as spool:
            for record in records:
                spool.add(record, f"https://example.com/{run_id}")
            for record in held:
                spool.hold("https://example.com/held", record)
            delivery = Delivery.of(target, None, run_id, datetime.now(UTC))
            with delivery.staged(spool, store, deliver.warnings.append) as outputs:
                during()
                outputs.print_to(stream)
                with store.transaction():
                    outputs.commit()
                    after()
        return outputs.printed and [json.loads(line) for line in stream.getvalue().splitlines()]

    deliver.warnings = []
    return deliver


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, tmp_path):
    return request.getfixturevalue("postgres_url") if request.param != "sqlite" else f"sqlite:///{tmp_path}/out.db"


def query(database, statement):
    engine = sa.create_engine(database.replace("postgresql:", "postgresql+psycopg:"), poolclass=sa.NullPool)
    with engine.begin() as connection:
        result = connection.execute(sa.text(statement))
        return [tuple(row) for row in result] if result.returns_rows else None


def schema_of(**types):
    properties = {name: {"type": kind} if isinstance(kind, str) else kind for name, kind in types.items()}
    return {"type": "array", "items": {"type": "object", "properties": properties}}
