"""A spans task whose reviser is on a server."""

import json

import pytest
from fake_server import FakeServer, completion
from sites import CARE, CONFIG

pytestmark = pytest.mark.usefixtures("without_dagster")


def test_a_bad_reply_fails_its_note_until_the_next_run(site, built_site):
    whole = completion(json.dumps({"spans": [{"text": "Lasix 20 mg", "label": "medication"}]}))
    with FakeServer() as server:
        server.reply = lambda prompt: completion('{"spans":[{"text":"fel') if "HYPERLINK" in prompt else whole
        servers = f'reviser = "server:ward"\n[models.servers.ward]\nurl = "{server.url}"\nmodel = "small"\n'
        site.write("chartsift.toml", CONFIG.replace("[automation]", servers + "[automation]"))
        site.write("tasks/care.yaml", CARE.replace("mode: off", "mode: json"))
        assert site.run()["trained"] == []
        assert site.sql("select note_id from coverage where status = 'failed'") == [("n4",)]
        assert site.sql("from entities where note_id = 'n4'") == []

        server.reply, server.bodies = lambda prompt: whole, []
        site.run()
        assert len(server.asked("Text:")) == 1 and site.sql("from coverage where status = 'failed'") == []
        assert site.sql("select text like 'Lasix%' from entities where note_id = 'n4'") == [(True,)]
        assert site.sql("describe entities") == built_site.sql("describe entities")
        assert "server:ward: on a server" in site.cli("models", "fetch")
