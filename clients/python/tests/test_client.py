"""What is particular to Python. test/clients has the vectors and the scenario that all clients share."""

import pickle
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from pydantic import ValidationError

from praxis_engine import PraxisError, connect, models
from praxis_engine._model import encode

NEGOTIATED = (
    b"HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n"
    b'{"protocol":"aiws-engine/1","schemaVersion":"praxis-1","features":[]}'
)


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener


def answer(listener, reply):
    with listener.accept()[0] as peer, peer.makefile("rb") as request:
        while request.readline().strip():
            pass
        peer.sendall(reply)


@pytest.fixture
def praxis(listener):
    """Its server answers the negotiation, and then stays silent."""
    with ThreadPoolExecutor() as pool:
        pool.submit(answer, listener, NEGOTIATED)
        with connect(f"http://127.0.0.1:{listener.getsockname()[1]}", "hush", retries=0) as praxis:
            yield praxis


def test_repr_shows_no_secret(praxis):
    result = models.CommandResult.from_wire({"message": "Done.", "session": "hush", "secret": "hush"})
    proof = models.Proof(challenge_id="c", passphrase="hush", new_passphrase="hush")
    probe = models.ProbeQuery(env={}, credentials={"KEY": "hush"}, agents=[], thorough=False)
    assert "hush" not in repr([praxis, vars(praxis), praxis.work("w"), result, proof, probe])
    assert result.secret.get_secret_value() == "hush"


def test_a_misspelt_field_is_refused_without_its_value():
    with pytest.raises(ValidationError, match="pass_phrase") as raised:
        models.Proof(challenge_id="c", pass_phrase="hush")
    assert "hush" not in str(raised.value)


def test_none_is_absent_unless_it_is_a_json_value():
    assert encode(models.PauseCommand(work_order_id="w", step=None)) == b'{"type":"pause","workOrderId":"w"}'
    assert b'"data":null' in encode(models.SignalCommand(work_order_id="w", name="n", data=None))


@pytest.mark.parametrize("data", [float("nan"), {1, 2}])
def test_what_is_not_json_is_not_sent(praxis, data):
    with pytest.raises((TypeError, ValueError), match="JSON"):
        praxis.work("w").signal("go", data)


@pytest.mark.parametrize("timeout", [0, 0.02])
def test_a_wait_can_time_out(praxis, timeout):
    with pytest.raises(TimeoutError):
        praxis.work("w").wait(timeout)


def test_a_command_without_a_reply_names_its_request(praxis, listener):
    with ThreadPoolExecutor() as pool, pytest.raises(PraxisError) as raised:
        pool.submit(answer, listener, b"")
        praxis.work("w").pause()
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.code, len(error.request_id)) == ("UNAVAILABLE", 36)


@pytest.mark.parametrize(
    ("url", "token"),
    [
        ("http://user:hush@{}", "token"),
        ("http://{}?hush", "token"),
        ("{}", "token"),
        ("http://{}", "hush\r\nx: y"),
        ("http://{}", None),
    ],
)
def test_bad_input_is_refused_without_being_repeated(listener, url, token):
    with pytest.raises(PraxisError, match="INVALID_INPUT") as raised:
        connect(url.format(f"127.0.0.1:{listener.getsockname()[1]}"), token)
    assert "hush" not in str(raised.value)


def test_a_type_checker_knows_the_result_of_each_query(tmp_path):
    program = """
from praxis_engine import connect, models
praxis = connect()
praxis.query(models.StatusQuery(work_order_id="w")).steps
praxis.query(models.WhoamiQuery()).steps
praxis.command(models.RejectCommand(work_order_id="w"))
"""
    mypy = [sys.executable, "-m", "mypy", "--strict", "-c", program]
    report = subprocess.run(mypy, cwd=tmp_path, capture_output=True, text=True).stdout
    assert '"WhoamiResult" has no attribute "steps"' in report
    assert 'Missing named argument "reason"' in report
    assert "Found 2 errors" in report
