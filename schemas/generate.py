"""Writes the JSON Schemas of the public formats from the models that read and write them: `make schemas`."""

from pathlib import Path

from scraper_agent.deliver.json_schemas import generated

if __name__ == "__main__":
    for file, text in generated().items():
        Path(__file__).with_name(file).write_text(text, encoding="utf-8")
