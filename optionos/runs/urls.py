from django.urls import path

from optionos.runs.views import board, reading

urlpatterns = [
    path("runs/", board.board, name="runs"),
    path("runs/<uuid:run_id>/", reading.run_page, name="run"),
]
