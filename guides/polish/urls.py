from django.urls import path

from guides.polish import views

urlpatterns = [
    path("guides/<uuid:guide_id>/polish/", views.polish, name="polish"),
    path("guides/<uuid:guide_id>/polish/outgoing", views.outgoing, name="polish-outgoing"),
    path("guides/<uuid:guide_id>/polish/start", views.start, name="polish-start"),
    path("guides/<uuid:guide_id>/polish/stop", views.stop, name="polish-stop"),
    path("guides/<uuid:guide_id>/polish/decide", views.decide, name="polish-decide"),
]
