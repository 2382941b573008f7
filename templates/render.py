"""Renders a plan, a JSON list of {"template", "values"}, to a JSON list of kernel sources or pages.

Usage: render.py PLAN SOURCES
"""

import json
import sys
from pathlib import Path
from typing import Any

import jinja2


def render(plan: list[dict[str, Any]]) -> list[str]:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        undefined=jinja2.StrictUndefined,
        autoescape=jinja2.select_autoescape(["html.j2", "svg.j2"]),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return [environment.get_template(kernel["template"]).render(kernel["values"]) for kernel in plan]


def main(plan_file: str, sources_file: str) -> None:
    plan = json.loads(Path(plan_file).read_text(encoding="utf-8"))
    Path(sources_file).write_text(json.dumps(render(plan)), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
