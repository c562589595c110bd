import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("annotation", "0001_initial"),
        ("assay_jobs", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="AnalogySet",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("fingerprint", models.CharField(max_length=64)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("name", models.TextField()),
                ("text", models.TextField()),
                ("size", models.PositiveIntegerField()),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="analogy_sets",
                        to="annotation.project",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="AnalogyCheck",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("fingerprint", models.CharField(max_length=64)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("name", models.TextField()),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("comparable", "comparable"),
                            ("not comparable", "not comparable"),
                            ("accurate enough", "accurate enough"),
                            ("not accurate enough", "not accurate enough"),
                            ("undecided", "undecided"),
                        ],
                        max_length=30,
                    ),
                ),
                ("figure_data", models.TextField()),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="analogy_checks",
                        to="annotation.project",
                    ),
                ),
                (
                    "analogy_set",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="checks",
                        to="evaluation.analogyset",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Analysis",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=64, unique=True)),
                ("figures", models.TextField()),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotation.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="CheckedModel",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField()),
                ("origin", models.TextField()),
                ("answer_data", models.JSONField()),
                (
                    "analogy_check",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="checked",
                        to="evaluation.analogycheck",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Embedding",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("fingerprint", models.CharField(max_length=64)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("name", models.TextField()),
                ("words", models.PositiveIntegerField()),
                ("dimensions", models.PositiveIntegerField()),
                ("tokens", models.BigIntegerField(null=True)),
                ("origin", models.TextField()),
                ("training_data", models.JSONField(null=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="embeddings",
                        to="annotation.project",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="EmbeddingFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("file", models.FileField(max_length=300, upload_to="")),
                (
                    "extension",
                    models.CharField(
                        choices=[("bin", "bin"), ("txt", "txt"), ("bin.gz", "bin.gz"), ("txt.gz", "txt.gz")],
                        max_length=6,
                    ),
                ),
                (
                    "embedding",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="files",
                        to="evaluation.embedding",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="GoldRound",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("is_tie_break", models.BooleanField(default=False)),
                (
                    "round",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotation.round"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="GoldSet",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("version", models.PositiveIntegerField(default=1)),
                ("correction_note", models.TextField(blank=True)),
                ("methods", models.JSONField()),
                ("mappings", models.JSONField(default=list)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("counted_at", models.DateTimeField(null=True)),
                ("sampling", models.CharField(default="unknown", max_length=20)),
                ("summary_data", models.JSONField(default=dict)),
                ("evidence_data", models.JSONField(default=dict)),
                ("notes", models.JSONField(default=list)),
                ("frozen_at", models.DateTimeField(null=True)),
                ("content_hash", models.CharField(blank=True, max_length=64)),
                ("test_share", models.FloatField(null=True)),
                ("split_seed", models.BigIntegerField(null=True)),
                ("target_data", models.JSONField(default=dict)),
                ("first_scored_at", models.DateTimeField(null=True)),
                ("revealed_at", models.DateTimeField(null=True)),
                (
                    "codebook_version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="gold_sets",
                        to="annotation.codebookversion",
                    ),
                ),
                (
                    "corrects",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="correction",
                        to="evaluation.goldset",
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="assay_jobs.job",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="gold_sets",
                        to="annotation.project",
                    ),
                ),
                (
                    "rounds",
                    models.ManyToManyField(
                        related_name="gold_sets", through="evaluation.GoldRound", to="annotation.round"
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.import",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="goldround",
            name="gold_set",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="round_links",
                to="evaluation.goldset",
            ),
        ),
        migrations.CreateModel(
            name="Adjudication",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("variable", models.CharField(max_length=200)),
                ("label", models.JSONField(null=True)),
                ("reason", models.TextField()),
                ("at", models.DateTimeField()),
                (
                    "member",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT, related_name="+", to="annotation.member"
                    ),
                ),
                (
                    "unit",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT, related_name="+", to="annotation.unit"
                    ),
                ),
                (
                    "gold_set",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="adjudications",
                        to="evaluation.goldset",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="GoldUnit",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("probability", models.FloatField(null=True)),
                ("stratum", models.TextField(blank=True)),
                ("cluster", models.TextField(blank=True)),
                ("is_test", models.BooleanField(default=False)),
                ("votes", models.JSONField(default=dict)),
                ("tie_breakers", models.JSONField(default=list)),
                ("outcome_data", models.JSONField()),
                ("overruled", models.JSONField(default=dict)),
                ("undecided", models.BooleanField(default=False)),
                (
                    "gold_set",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="units",
                        to="evaluation.goldset",
                    ),
                ),
                (
                    "unit",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="gold_units",
                        to="annotation.unit",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("model", models.CharField(blank=True, max_length=200)),
                ("version", models.CharField(blank=True, max_length=200)),
                ("prompt", models.TextField(blank=True)),
                ("parameters", models.JSONField(default=dict)),
                ("date", models.DateField(null=True)),
                ("training_units", models.JSONField(default=list)),
                ("saw_examples", models.BooleanField(default=True)),
                ("fingerprint", models.CharField(max_length=64)),
                ("uploaded_at", models.DateTimeField(auto_now_add=True)),
                ("file", models.FileField(max_length=300, upload_to="")),
                ("variables", models.JSONField(default=list)),
                ("rows", models.PositiveIntegerField(default=0)),
                ("repetitions", models.PositiveIntegerField(default=0)),
                ("notes", models.JSONField(default=list)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="annotation.project",
                    ),
                ),
                (
                    "uploaded_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotation.member"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Report",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("texts", models.BooleanField(default=False)),
                ("methods", models.TextField(blank=True)),
                ("as_of", models.DateTimeField(null=True)),
                (
                    "gold_set",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="evaluation.goldset"
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="assay_jobs.job",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="reports",
                        to="annotation.project",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="evaluation.run",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Score",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("reading_data", models.JSONField(default=dict)),
                ("seen", models.JSONField(default=list)),
                ("figure_data", models.JSONField()),
                ("look", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "gold_set",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="scores",
                        to="evaluation.goldset",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="scores",
                        to="evaluation.run",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Simulation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("design_data", models.JSONField()),
                ("fingerprint", models.CharField(max_length=64)),
                ("result_data", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="assay_jobs.job",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="simulations",
                        to="annotation.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SimulationBatch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveSmallIntegerField()),
                ("tally", models.TextField()),
                (
                    "simulation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="batches",
                        to="evaluation.simulation",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="analogyset",
            constraint=models.UniqueConstraint(fields=("project", "fingerprint"), name="analogyset_once"),
        ),
        migrations.AddConstraint(
            model_name="analogycheck",
            constraint=models.UniqueConstraint(fields=("project", "fingerprint"), name="analogycheck_once"),
        ),
        migrations.AddConstraint(
            model_name="embedding",
            constraint=models.UniqueConstraint(fields=("project", "fingerprint"), name="embedding_once"),
        ),
        migrations.AddConstraint(
            model_name="goldset",
            constraint=models.UniqueConstraint(
                fields=("project", "name", "version"), name="gold_version_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="goldset",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("frozen_at", None), models.Q(("content_hash", ""), _negated=True), _connector="OR"
                ),
                name="frozen_gold_has_hash",
            ),
        ),
        migrations.AddIndex(
            model_name="adjudication",
            index=models.Index(fields=["gold_set", "unit"], name="adjudications_of_unit"),
        ),
        migrations.AddIndex(
            model_name="goldunit",
            index=models.Index(
                condition=models.Q(("undecided", True)), fields=["gold_set", "unit"], name="gold_queue"
            ),
        ),
        migrations.AddConstraint(
            model_name="goldunit",
            constraint=models.UniqueConstraint(fields=("gold_set", "unit"), name="gold_unit_once"),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(fields=("project", "fingerprint"), name="run_once"),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(
                condition=models.Q(("file", ""), _negated=True),
                fields=("project", "name"),
                name="run_name_once",
            ),
        ),
        migrations.AddConstraint(
            model_name="simulation",
            constraint=models.UniqueConstraint(fields=("project", "fingerprint"), name="simulation_once"),
        ),
        migrations.AddConstraint(
            model_name="simulationbatch",
            constraint=models.UniqueConstraint(fields=("simulation", "number"), name="batch_once"),
        ),
    ]
