import json
import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def is_part_of(shown, whole):
    if isinstance(shown, dict):
        return all(is_part_of(value, whole[key]) for key, value in shown.items())
    if isinstance(shown, list):
        return len(shown) == len(whole) and all(map(is_part_of, shown, whole))
    return shown == whole


def test_readmes_review_gives_the_event_that_it_shows(shell):
    readme = (ROOT / "README.md").read_text("utf-8")
    review, arguments = re.search(r"echo '(.*)' \| \.venv/bin/aspectstream (.*)", readme).groups()
    shown = json.loads(re.search(r"```json\n(.*?)```", readme, re.DOTALL)[1])

    assert is_part_of(shown, json.loads(shell.run(*arguments.split(), stdin=review).stdout))


def test_every_link_between_pages_leads_to_a_file():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"]\((?!http|#)([^)#]+)", page.read_text("utf-8"))]

    assert links
    assert [link for page, link in links if not (page.parent / link).exists()] == []
