"""Alerts and digests, as servers on loopback receive them."""

import asyncio
import email
import email.policy
import json
import re
import socketserver
import sys
from datetime import datetime
from unittest.mock import Mock

import msgspec
import pytest
import trustme
from apprise.plugins.slack import NotifySlack
from hypothesis import given, settings
from hypothesis import strategies as st

from aspectstream.commands.notify import notify
from aspectstream.errors import CommandError
from aspectstream.local.ports import LOOPBACK
from dashboard.alerts import Alert
from streams.notifying import notifier
from streams.notifying.inert import inert
from streams.notifying.notifier import Notifier, last_due
from streams.notifying.recipients import Recipient
from streams.notifying.wording import REFUSAL_NOTICE, word_alert
from streams.settings import Settings, SettingsError, load_settings
from tests.streams.receiver import receiving, serving

SECRET = "secret-of-the-hook"
LOUD = "<!channel> @everyone <at>Ann</at> [pay](https://pay.example/a) **now** <img src=x> www.pay.example\r\nBcc: b"
ACTIVE = re.compile(r"<!channel|@everyone|<at>|\[pay\]|://pay|pay\.example|\*\*|<img|\nBcc")


def alert(item, **changes):
    quote = dict.fromkeys(("item", "time", "rating", "theme", "target")) | {"review": "1", "aspect": "a1", "start": 0}
    quote |= {"polarity": "negative", "text": item, "cues": [], "corrected": False, "opinions": 1}
    fields = {"item": item, "aspect": "a1", "aspect_name": "food", "theme_name": None, "lang": "en", "model": "en-1"}
    fields |= {"since": "2026-04-11", "until": None, "quotes": [quote | {"opinion": {"target": None, "cues": []}}]}
    shares = {"earlier": {"mentions": 140, "negative": 20}, "recent": {"mentions": 30, "negative": 15}, "evidence": 8.2}
    return fields | shares | changes


def worded(item, **changes):
    return word_alert(msgspec.convert(alert(item, **changes), Alert))


class Hook:
    def __init__(self, status=200):
        self.status, self.tries, self.taken = status, 0, []

    def __call__(self, path, headers, body):
        self.tries += 1
        if (status := self.status) == 200:
            self.taken.append(json.loads(body))
        return status, b"ok"

    @property
    def titles(self):
        return [each["title"] for each in self.taken]


def test_each_recipient_gets_every_alert_and_the_digest_through_an_outage_and_a_crash(deploy):
    system, well, ill = deploy(), Hook(), Hook(503)
    topic, title = system.settings.alerts_topic, "More complaints about “food” for “{}”".format
    system.start_worker()
    system.send(alert("from before they were named"), topic=topic)
    with receiving(well) as first, receiving(ill) as second:
        addresses = json.dumps({"well": f"json://{first}/{SECRET}", "ill": f"json://me:{SECRET}@{second}/{SECRET}"})
        dashboard = system.start_dashboard(notify=addresses, digest="Monday 08:00")
        texts = ["The food was delicious."] * 50 + [f"The food was terrible, {LOUD}"] * 20
        system.send(*({"text": text, "item": "diner", "lang": "en"} for text in texts), partition=0)
        system.wait_for(lambda: title("diner") in well.titles and ill.tries)
        assert "“The food was terrible, ‹!channel› ＠everyone" in well.taken[-1]["message"]
        system.send(b"no alert", alert("last"), topic=topic)
        system.wait_for(lambda: title("last") in well.titles)
        system.send({"id": "meanwhile", "text": "Good."})
        system.wait_for(lambda: "meanwhile" in system.shown())
        served = str([system.http(path) for path in ("/", "/stats", "/metrics", "/api/alerts")])
        dashboard.kill()
        ill.status, alerts = 200, list(well.titles)
        system.redis.hset(system.keys.notified("well"), "digest", "2026-01-01T00:00:00+00:00")
        system.redis.delete(system.keys.dashboard)  # in place of waiting for its lease to end
        system.start_dashboard(notify=addresses, digest="Monday 08:00")
        system.wait_for(lambda: title("last") in ill.titles and len(well.titles) > len(alerts))
    assert (ill.titles, well.titles[:-1]) == (alerts, alerts)
    assert (well.titles[-1][:18], "from before" in str(alerts)) == ("Themes of the week", False)
    system.wait_for(lambda: system.redis.hget(system.keys.notified("well"), "digest")[10:16] == b"T08:00")
    log = system.log.read_text()
    assert "Cannot notify ill: it answers 503" in log
    assert [each for each in (SECRET, first, second, "terrible") if each in log] == []
    assert SECRET not in served


@pytest.mark.parametrize(("outage", "filtered"), [(0, True), (20, False)])
def test_message_is_left_out_only_if_its_recipient_takes_others_and_is_told(monkeypatch, outage, filtered):
    monkeypatch.setattr(notifier, "_FIRST_PAUSE_SECONDS", 0.001)
    monkeypatch.setattr(notifier, "_LONGEST_PAUSE_SECONDS", 0.004)
    hook, message = Hook(), worded("casino")

    def filtering(path, headers, body):
        hook.status = 403 if hook.tries < outage or (filtered and b"casino" in body) else 200
        return hook(path, headers, body)

    with receiving(filtering) as address:
        sender = Notifier(Settings(), Mock(), None, Recipient("team", f"json://{address}"))
        asyncio.run(asyncio.wait_for(sender._deliver(message), 20))
    assert hook.titles == [REFUSAL_NOTICE.title if filtered else message.title]


def test_alert_says_what_rose_where_and_by_how_much():
    assert worded("cafe-7") == (
        "More complaints about “food” for “cafe-7”",
        "15 of the last 30 mentions are negative (50%), since 2026-04-11. Before, it was 14% of 140.\n\n“cafe-7”",
    )
    assert worded("", aspect="_", aspect_name=None).title == "More complaints overall"
    theme = {"theme": "t1", "theme_name": "no refund", "column": "version", "value": "4.2"}
    assert worded("", **theme).title == "Rising problem: “no refund” where “version” is “4.2”"


@pytest.fixture
def loud():
    return worded(LOUD, theme="t1", theme_name=LOUD, column=LOUD[25:], value=LOUD[50:])


def test_slack_gets_no_mention_markup_or_link(loud, monkeypatch):
    with receiving(hook := Hook()) as address:
        monkeypatch.setattr(NotifySlack, "webhook_url", f"http://{address}")
        Recipient("slack", "slack://T0/B0/C0").send(loud)
    (attachment,) = hook.taken[0]["attachments"]
    assert ("＠everyone" in attachment["text"], ACTIVE.findall(attachment["text"] + attachment["title"])) == (True, [])


@pytest.mark.filterwarnings("ignore:Unverified HTTPS")
def test_teams_gets_no_mention_markup_or_link(loud, tmp_path):
    trustme.CA().issue_cert(LOOPBACK).private_key_and_cert_chain_pem.write_to_path(pem := tmp_path / "identity.pem")
    with receiving(hook := Hook(), identity=pem) as address:
        Recipient("teams", f"workflows://{address}/flow/signature?verify=no").send(loud)
    card = hook.taken[0]["attachments"][0]["content"]
    text = " ".join(each["text"] for each in card["body"])
    assert ("＠everyone" in text, ACTIVE.findall(text), card["msteams"].get("entities")) == (True, [], None)


def test_mail_is_plain_text_with_no_header_of_the_reviewers(loud):
    mails = []

    class Smtp(socketserver.StreamRequestHandler):
        def handle(self):
            self.wfile.write(b"220 ready\r\n")
            for line in self.rfile:
                if line.upper().startswith(b"DATA"):
                    self.wfile.write(b"354 go on\r\n")
                    mails.append(b"".join(iter(self.rfile.readline, b".\r\n")))
                self.wfile.write(b"250 ok\r\n")

    with serving(socketserver.TCPServer((LOOPBACK, 0), Smtp)) as address:
        Recipient("mail", f"mailto://{address}?from=a@shop.example&to=b@shop.example&smtp={LOOPBACK}").send(loud)
    mail = email.message_from_bytes(mails[0], policy=email.policy.default)
    assert (mail.get_content_type(), mail["Subject"], mail["Bcc"]) == ("text/plain", loud.title, None)
    assert mail.get_content().splitlines() == loud.body.splitlines()


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"<>@#*_~`[]{}|\\.:/&;1 \n\u200b\u202e\x00。", "com", "http", "1.1"])).map("".join))
def test_nothing_active_survives_in_any_text(text):
    active = r"[<>@#*_~`\[\]{}|\\\n\u200b\u202e\x00]|[.。][a-z]|:[/a-z]|&\w+;|(^| )/\w|\d+\.\d+\.\d+\.\d"
    assert not re.search(active, inert(text, 1_000))


def test_ordinary_text_reads_as_it_was_written():
    text = "Paid $4.50 at 9:30 for fish & chips: 2/5, and/or worse… Ужасно! (Never again.)"
    assert (inert(text, 100), inert(text, 5)) == (text, "Paid…")


@pytest.mark.parametrize(
    ("now", "due"), [("05-11T07:59", "05-04T08:00"), ("05-11T08:00", "05-11T08:00"), ("05-17T23:00", "05-11T08:00")]
)
def test_digest_is_due_at_the_last_such_time(now, due):
    assert last_due("monday 08:00", datetime.fromisoformat(f"2026-{now}Z")) == datetime.fromisoformat(f"2026-{due}Z")


def test_test_message_goes_to_everyone_and_failures_are_named_without_their_address():
    with receiving(well := Hook()) as first, receiving(Hook(404)) as second, pytest.raises(CommandError) as raised:
        notify(Settings(notify={"gone": f"json://{second}/{SECRET}", "well": f"json://{first}/{SECRET}"}))
    assert (str(raised.value), well.titles) == ("Cannot notify gone: it answers 404.", ["A test from aspectstream"])


@pytest.mark.parametrize("mistake", [{"team": f"slak://{SECRET}"}, {f"json://{SECRET}": "team"}, f"json://{SECRET}"])
def test_address_that_cannot_be_used_is_refused_and_never_quoted(mistake, capfd):
    with pytest.raises(SettingsError, match="notify") as raised:
        notify(load_settings(notify=mistake))
    assert SECRET not in f"{raised.value}{capfd.readouterr()}{Settings(notify={'team': SECRET})!r}"


def test_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "apprise", None)
    with pytest.raises(SettingsError, match=r"pip install '\.\[notify\]'"):
        Recipient("team", f"json://{LOOPBACK}")
