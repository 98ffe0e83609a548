"""python -m benchmarks.quality DATA [PART...]"""

import sys
from pathlib import Path

from models.process import tune_process


def main() -> None:
    tune_process()
    from benchmarks.quality import alerts, default, detection, finding, languages, paper, tagging, themes
    from benchmarks.quality.data import Data

    parts = {
        "finding": finding.starter_alone,
        "languages": languages.starters_alone,
        "parallel": languages.same_aspect,
        "learning": finding.learning,
        "polarity": default.given_targets,
        "unlabelled": default.without_labels,
        "ablation": default.ablation,
        "drift": default.new_subject,
        "taxonomy": tagging.taxonomy,
        "tagging": tagging.unseen_domain,
        "rising": themes.rising,
        "stability": themes.stability,
        "brody": paper.brody,
        "mayand": paper.mayand,
        "alerts": alerts.measure,
        "detection": detection.short_reviews,
    }
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= parts.keys():
        sys.exit(f"{__doc__}\nDATA is laid out as docs/quality.md says. Parts: {', '.join(parts)}.")
    data = Data(Path(sys.argv[1]))
    for name in sys.argv[2:] or parts:
        parts[name](data)


main()
