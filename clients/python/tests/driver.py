"""Makes the calls that test/clients sends as JSON lines, and prints their outcomes."""

import json
import sys

from pydantic import TypeAdapter

from praxis_engine import PraxisError, connect, models
from praxis_engine._model import encode

COMMAND = TypeAdapter(models.Command)
QUERY = TypeAdapter(models.Query)


class Driver:
    def connect(self, **options):
        self.praxis = connect(**options)

    def capabilities(self, requires=()):
        return self.praxis.capabilities(requires)

    def query(self, query):
        return self.praxis.query(QUERY.validate_python(query))

    def history(self, workOrderId, limit):
        return list(self.praxis.pages(models.HistoryQuery(work_order_id=workOrderId, limit=limit)))

    def command(self, command, requestId=None, expectedRevision=None, proof=None, credentials=None):
        return self.praxis.command(
            COMMAND.validate_python(command),
            request_id=requestId,
            expected_revision=expectedRevision,
            proof=proof and models.Proof.from_wire(proof),
            credentials=credentials,
        )

    def receipt(self, requestId):
        return self.praxis.receipt(requestId)

    def challenge(self, command):
        return self.praxis.challenge(COMMAND.validate_python(command))

    def decide(self, command, challenge, **proof):
        return self.praxis.decide(
            COMMAND.validate_python(command), models.Challenge.from_wire(challenge), **proof
        )

    def run(self, workflow, inputs=None, cwd=None, requestId=None):
        return self.praxis.run(workflow, inputs, cwd=cwd, request_id=requestId).id

    def wait(self, workOrderId):
        return self.praxis.work(workOrderId).wait()

    def resume(self, workOrderId):
        return self.praxis.work(workOrderId).resume()

    def watch(self, workOrderId, cursor):
        self.events = self.praxis.events(workOrderId, cursor)

    def next(self):
        event = next(self.events)
        return {"entry" if isinstance(event, models.HistoryEntry) else "activity": event}

    def artifact(self, digest):
        return b"".join(self.praxis.artifact(digest)).hex()

    def log(self, attemptId, offset):
        return b"".join(self.praxis.log(attemptId, offset)).hex()


driver = Driver()
for line in sys.stdin.buffer:
    arguments = json.loads(line)
    try:
        outcome = {"ok": getattr(driver, arguments.pop("call"))(**arguments)}
    except PraxisError as error:
        outcome = {"error": {"code": error.code, "message": error.message}}
    print(encode(outcome).decode(), flush=True)
