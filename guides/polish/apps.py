from django.apps import AppConfig


class PolishConfig(AppConfig):
    name = "guides.polish"
    label = "polish"
