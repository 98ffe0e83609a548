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
    id_, sample, arguments = re.search(r"grep (\S+) (\S+) \| \.venv/bin/aspectstream (.*)", readme).groups()
    (review,) = (line for line in (ROOT / sample).read_text("utf-8").splitlines() if id_ in line)
    shown = json.loads(re.search(r"```json\n(.*?)```", readme, re.DOTALL)[1])

    assert is_part_of(shown, json.loads(shell.run(*arguments.split(), stdin=review).stdout))


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_between_pages_leads_to_a_file_and_its_heading():
    links = [
        (page.parent / file if file else page, anchor)
        for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"))
        for file, anchor in re.findall(r"]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
    ]

    assert links
    assert [path for path, _ in links if not path.exists()] == []
    assert [(path.name, anchor) for path, anchor in links if anchor and anchor not in anchors_of(path)] == []
