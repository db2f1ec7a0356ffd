import asyncio
import threading
import time

from dbos import _queue

from bot.jobs.job import Job, Stage
from bot.jobs.queues import JobQueues
from tests.support.samples import COMMUNITY


async def test_stopping_waits_for_a_job_that_is_being_started(tmp_path, monkeypatch, caplog):
    claimed, start = threading.Event(), _queue.execute_dequeued_workflow

    def start_slowly(*arguments):
        claimed.set()
        time.sleep(0.5)
        return start(*arguments)

    monkeypatch.setattr(_queue, "execute_dequeued_workflow", start_slowly)
    queues = JobQueues(tmp_path, model_width=1)
    async with queues.running(lambda _: asyncio.sleep(0)):
        await queues.enqueue(Job(Stage.DELIVERY, COMMUNITY, row_id) for row_id in range(3))
        assert await asyncio.to_thread(claimed.wait, 30)
    assert [record.msg for record in caplog.records if record.levelname == "ERROR"] == []
