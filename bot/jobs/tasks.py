"""Every kind of job."""

from bot.jobs import case_tasks, lapse_tasks, notice_tasks, request_tasks
from bot.jobs.task import Task
from bot.lens import tasks as lens_tasks

# A line for each feature.
TASKS: tuple[Task, ...] = (
    *request_tasks.TASKS,
    *notice_tasks.TASKS,
    # Before the rewrites, whose queue it shares, or their backlog would keep it out.
    *lens_tasks.TASKS,
    *case_tasks.TASKS,
    *lapse_tasks.TASKS,
)
