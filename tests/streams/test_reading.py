from models.analyzer import Analyzer
from models.event import Revision
from streams.records import Accepted, Record, Rejected
from streams.settings import Settings
from streams.worker import reading


def test_review_that_breaks_the_analysis_is_rejected_alone_and_never_quoted(monkeypatch, caplog):
    analyze = Analyzer.analyze

    def fragile(self, reviews, **options):
        if any("poison" in review.text for review in reviews):
            raise KeyError("poison")
        return analyze(self, reviews, **options)

    monkeypatch.setattr(Analyzer, "analyze", fragile)
    reading.start(Settings(), None)
    values = [b'{"text": "Good soup."}', b'{"text": "poison"}', b'{"text": "Bad soup."}']
    records = [Record("reviews", Revision(1, 0, offset), None, value) for offset, value in enumerate(values)]
    outcomes = reading.read_batch(records, "reviews")
    assert [type(outcome) for outcome in outcomes] == [Accepted, Rejected, Accepted]
    assert "KeyError in fragile" in outcomes[1].reason
    assert "poison" not in outcomes[1].reason + caplog.text
