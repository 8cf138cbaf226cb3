"""Checks each line of a file against the state feed's schema: check_feed.py SCHEMA LINES."""

import json
import sys
from pathlib import Path

from jsonschema import Draft202012Validator

schema = json.loads(Path(sys.argv[1]).read_text())
Draft202012Validator.check_schema(schema)
for line in Path(sys.argv[2]).read_text().splitlines():
    Draft202012Validator(schema).validate(json.loads(line))
