from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from annotations.glossary import add_terms
from annotations.models import Term
from optionos.accounts.access import author
from optionos.errors import UserError


@require_http_methods(["GET", "POST"])
def glossary(request: HttpRequest) -> HttpResponse:
    owner, typed, error = author(request), request.POST.get("terms", "").replace("\0", ""), ""
    if request.method == "POST":
        try:
            add_terms(owner.pk, typed.splitlines())
            return redirect("glossary")
        except UserError as refused:
            error = str(refused)
    context = {"terms": Term.objects.filter(owner=owner), "typed": typed, "error": error}
    return render(request, "annotations/glossary.html", context, status=400 if error else 200)


@require_POST
def remove_term(request: HttpRequest, term_id: int) -> HttpResponse:
    Term.objects.filter(pk=term_id, owner=author(request)).delete()
    return redirect("glossary")
