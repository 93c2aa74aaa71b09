import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

# The search index, which no model describes.
WORDS = {
    "sqlite": [
        "CREATE VIRTUAL TABLE runs_words USING fts5(words, tokenize=ascii, detail=none, columnsize=0, prefix='3 4 5')"
    ],
    "postgresql": [
        "CREATE TABLE runs_words (rowid bigint PRIMARY KEY, words tsvector NOT NULL)",
        "CREATE INDEX runs_words_index ON runs_words USING gin (words)",
    ],
}


def create_words(apps: object, editor: BaseDatabaseSchemaEditor) -> None:
    for statement in WORDS[editor.connection.vendor]:
        editor.execute(statement)


def drop_words(apps: object, editor: BaseDatabaseSchemaEditor) -> None:
    editor.execute("DROP TABLE runs_words")


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Run",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("number", models.IntegerField(unique=True)),
                ("client", models.CharField(max_length=20)),
                ("session", models.CharField(max_length=200)),
                ("parent_session", models.CharField(default="", max_length=200)),
                ("subagent", models.BooleanField(default=False)),
                ("version", models.TextField(default="")),
                ("cwd", models.TextField(default="")),
                ("project", models.CharField(default="", max_length=200)),
                ("source", models.TextField(default="")),
                ("size", models.BigIntegerField(default=0)),
                ("trashed_at", models.DateTimeField(null=True)),
                ("dismissed_at", models.DateTimeField(null=True)),
                ("title", models.TextField(default="")),
                ("started_at", models.DateTimeField()),
                ("active_at", models.DateTimeField()),
                (
                    "turn",
                    models.CharField(
                        choices=[
                            ("working", "Working"),
                            ("calling", "Calling"),
                            ("spoke", "Spoke"),
                            ("asking", "Asking"),
                            ("ended", "Ended"),
                            ("failed", "Failed"),
                        ],
                        default="working",
                        max_length=10,
                    ),
                ),
                ("last_words", models.TextField(default="")),
                ("goal", models.JSONField(null=True)),
                ("steps", models.JSONField(default=list)),
                ("context", models.BigIntegerField(default=0)),
                ("context_limit", models.BigIntegerField(default=0)),
                ("peak_context", models.BigIntegerField(default=0)),
                ("prompts", models.IntegerField(default=0)),
                ("compactions", models.IntegerField(default=0)),
                ("broken_lines", models.IntegerField(default=0)),
                ("history_is_missing", models.BooleanField(default=False)),
                (
                    "owner",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "parent",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="subagents", to="runs.run"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Following",
            fields=[
                (
                    "owner",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Checkpoint",
            fields=[
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to="runs.run"
                    ),
                ),
                ("state", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="Bookmark",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("place", models.BigIntegerField(unique=True)),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="bookmarks", to="runs.run"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("kind", models.CharField(max_length=12)),
                ("role", models.CharField(max_length=8)),
                (
                    "branch",
                    models.SmallIntegerField(choices=[(0, "Live"), (1, "Abandoned"), (2, "Withdrawn")], db_default=0),
                ),
                ("pair", models.BigIntegerField(default=0)),
                ("body", models.BinaryField()),
                ("payload", models.BinaryField(default=b"")),
                ("start", models.BigIntegerField(default=0)),
                ("length", models.IntegerField(default=0)),
            ],
            options={
                "indexes": [models.Index(fields=["kind", "id"], name="entries_by_kind")],
            },
        ),
        migrations.CreateModel(
            name="Source",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("path", models.TextField()),
                ("size", models.BigIntegerField()),
                ("modified", models.BigIntegerField()),
                ("named", models.BooleanField(default=False)),
                ("error", models.TextField(default="")),
                ("owner", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL)),
                (
                    "run",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="runs.run"
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(
                condition=models.Q(("parent", None), ("trashed_at", None)),
                fields=["owner", "-active_at"],
                name="runs_board",
            ),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["owner", "session"], name="runs_by_session"),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["owner", "parent_session"], name="runs_by_parent_session"),
        ),
        migrations.AddIndex(
            model_name="source",
            index=models.Index(fields=["modified"], name="sources_by_change"),
        ),
        migrations.AddConstraint(
            model_name="source",
            constraint=models.UniqueConstraint(fields=("owner", "path"), name="one_source_per_path"),
        ),
        migrations.RunPython(create_words, drop_words),
    ]
