"""The loaders that download, against a server on loopback."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

import mstr_nb as ms


@pytest.fixture
def served(tmp_path, monkeypatch):
    "A folder whose files stand in for the publishers', with an empty cache and no data folder."
    folder = tmp_path / "served"
    folder.mkdir()
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}/"
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("MSTR_NB_DATA", "")
    monkeypatch.setattr("platformdirs.user_cache_path", lambda: tmp_path / "cache")
    monkeypatch.setattr(ms.datasets, "FRED_URL", address)
    monkeypatch.setattr(ms.datasets, "AGL_URL", address + "agl.tab")
    yield folder
    server.shutdown()
    server.server_close()


def test_fred_is_cached_until_refreshed(served):
    (served / "ID").write_text("observation_date,ID\n2020-01-02,1.5\n")
    assert ms.datasets.load_fred("ID").tolist() == [1.5]
    (served / "ID").write_text("DATE,ID\n2020-01-02,1.5\n2020-01-03,2\n")
    assert ms.datasets.load_fred("ID").tolist() == [1.5]
    assert ms.datasets.load_fred("ID", refresh=True).tolist() == [1.5, 2]


@pytest.mark.parametrize(
    "reply", [None, "", "<html><body>Busy, sorry</body></html>\n", "DATE,ID\n", "DATE,ID\n2020-01-02,1."]
)
def test_a_bad_reply_leaves_no_cache(served, reply):
    if reply is not None:
        (served / "ID").write_text(reply)
    with pytest.raises(OSError, match=r"by hand as .*ID\.csv"):
        ms.datasets.load_fred("ID")
    assert not (served.parent / "cache").exists()


def test_agl_must_match_its_checksum(data_folder, served):
    whole = (data_folder / "agl.tab").read_bytes()
    (served / "agl.tab").write_bytes(whole.replace(b"6.1", b"6.2"))
    with pytest.raises(OSError, match="checksum"):
        ms.datasets.load_agl()
    (served / "agl.tab").write_bytes(whole)
    assert ms.datasets.load_agl().shape == (240, 10)


def test_both_fred_layouts_agree(data_folder, served):
    series = []
    for layout in "old", "new":
        (served / "OVXCLS").write_bytes((data_folder / "fred" / f"{layout}_layout.csv").read_bytes())
        series.append(ms.datasets.load_fred("OVXCLS", refresh=True))
    assert series[0].equals(series[1]) and series[0].isna().any() and series[0].notna().mean() > 0.9
