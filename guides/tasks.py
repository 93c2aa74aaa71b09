from guides.models import Guide
from guides.publishing import PUBLISH, freeze, prepare
from optionos.jobs.running import Claim, job_task


@job_task(PUBLISH)
def publish(claim: Claim) -> None:
    prepared, page = prepare(claim.subject, claim.report)
    with claim.saving():
        freeze(Guide.objects.select_for_update().get(pk=prepared.pk), page, prepared.changed_at)
