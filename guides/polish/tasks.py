from guides.polish.sending import POLISH, send_next_part
from optionos.jobs.running import job_task

job_task(POLISH)(send_next_part)
