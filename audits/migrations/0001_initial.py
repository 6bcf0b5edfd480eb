import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("governance", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Schedule",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("name", models.CharField(max_length=100, unique=True)),
                ("plan", models.BinaryField(help_text="A `Plan` as JSON.")),
                ("is_paused", models.BooleanField(default=False)),
                ("next_end", models.DateField(help_text="The last day of the first period that has no pack yet.")),
            ],
            options={
                "db_table": "audit_schedule",
            },
        ),
        migrations.CreateModel(
            name="LedgerInspection",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("via", models.CharField(max_length=20)),
                ("requested_at", models.DateTimeField(auto_now_add=True)),
                (
                    "status",
                    models.CharField(
                        choices=[("queued", "Queued"), ("running", "Running"), ("done", "Done"), ("failed", "Failed")],
                        db_index=True,
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("attempts", models.IntegerField(default=0)),
                ("earlier_attempts", models.IntegerField(default=0, help_text="Those from before it was last queued.")),
                ("leased_until", models.DateTimeField(null=True)),
                ("finished_at", models.DateTimeField(null=True)),
                ("error", models.TextField(blank=True)),
                ("ledger_size", models.BigIntegerField(null=True)),
                ("problems", models.JSONField(default=list)),
                (
                    "requester",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="governance.account"
                    ),
                ),
            ],
            options={
                "db_table": "audit_inspection",
            },
        ),
        migrations.CreateModel(
            name="Pack",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("title", models.CharField(max_length=300)),
                ("requested_at", models.DateTimeField(auto_now_add=True)),
                ("at", models.BigIntegerField(help_text="An instant.")),
                ("ledger_size", models.BigIntegerField()),
                ("purpose", models.TextField(blank=True)),
                ("recipient", models.TextField(blank=True)),
                ("period_end", models.DateField(null=True)),
                (
                    "requester",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="governance.account"
                    ),
                ),
                (
                    "schedule",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="packs",
                        to="audits.schedule",
                    ),
                ),
            ],
            options={
                "db_table": "audit_pack",
            },
        ),
        migrations.CreateModel(
            name="Report",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("via", models.CharField(max_length=20)),
                ("requested_at", models.DateTimeField(auto_now_add=True)),
                ("attempts", models.IntegerField(default=0)),
                ("earlier_attempts", models.IntegerField(default=0, help_text="Those from before it was last queued.")),
                ("leased_until", models.DateTimeField(null=True)),
                ("finished_at", models.DateTimeField(null=True)),
                ("error", models.TextField(blank=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("draft", "Draft"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("discarded", "Discarded"),
                        ],
                        db_index=True,
                        default="queued",
                        max_length=10,
                    ),
                ),
                (
                    "step",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("gathering", "Gathering the evidence"),
                            ("proving", "Checking the cited entries against the ledger"),
                            ("drawing", "Laying out the pages"),
                            ("sealing", "Sealing"),
                        ],
                        help_text="While it is running.",
                        max_length=10,
                    ),
                ),
                ("format", models.CharField(choices=[("pdf", "Pdf"), ("json", "Json")], max_length=10)),
                ("ledger_size", models.BigIntegerField()),
                (
                    "question",
                    models.BinaryField(help_text="A `Question` as JSON. Names may hold NUL, which text columns can't."),
                ),
                ("search", models.TextField(blank=True, help_text="Its subject, purpose and recipient, folded.")),
                ("needs_sign_off", models.BooleanField(default=False)),
                (
                    "evidence_file",
                    models.CharField(blank=True, help_text="Kept from the draft until the seal.", max_length=200),
                ),
                ("evidence_sha256", models.CharField(blank=True, max_length=64)),
                ("draft_file", models.CharField(blank=True, max_length=200)),
                ("draft_sha256", models.CharField(blank=True, max_length=64)),
                (
                    "drafted_size",
                    models.BigIntegerField(help_text="Of the ledger, before the evidence was gathered.", null=True),
                ),
                ("sealer_via", models.CharField(blank=True, max_length=20)),
                ("file", models.CharField(blank=True, max_length=200)),
                ("sha256", models.CharField(blank=True, max_length=64)),
                ("findings", models.JSONField(help_text="How many there are of each severity.", null=True)),
                (
                    "pack",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="reports", to="audits.pack"
                    ),
                ),
                (
                    "requester",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="governance.account"
                    ),
                ),
                (
                    "sealer",
                    models.ForeignKey(
                        help_text="Who asked for the draft's seal.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="governance.account",
                    ),
                ),
                (
                    "supersedes",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="successors",
                        to="audits.report",
                    ),
                ),
            ],
            options={
                "db_table": "audit_report",
            },
        ),
        migrations.CreateModel(
            name="Reliance",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.BinaryField(db_index=True)),
                ("is_alias", models.BooleanField(default=False)),
                ("held", models.BinaryField(help_text="A `Held` as JSON.")),
                (
                    "report",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="audits.report"
                    ),
                ),
            ],
            options={
                "db_table": "audit_reliance",
            },
        ),
        migrations.CreateModel(
            name="ChangesPage",
            fields=[],
            options={
                "verbose_name": "what changed",
                "verbose_name_plural": "what changed",
                "proxy": True,
                "indexes": [],
                "constraints": [],
            },
            bases=("audits.report",),
        ),
        migrations.CreateModel(
            name="SignOff",
            fields=[
                ("entry", models.BigIntegerField(primary_key=True, serialize=False)),
                ("name", models.TextField()),
                ("capacity", models.TextField(blank=True)),
                ("signed_at", models.DateTimeField()),
                (
                    "report",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="sign_offs", to="audits.report"
                    ),
                ),
                (
                    "signer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="governance.account"
                    ),
                ),
            ],
            options={
                "db_table": "audit_sign_off",
                "ordering": ["entry"],
            },
        ),
        migrations.CreateModel(
            name="Release",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("released_at", models.DateTimeField(auto_now_add=True)),
                (
                    "auditor",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "report",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="releases", to="audits.report"
                    ),
                ),
            ],
            options={
                "db_table": "audit_release",
                "constraints": [models.UniqueConstraint(fields=("report", "auditor"), name="audit_release_once")],
            },
        ),
        migrations.AddConstraint(
            model_name="pack",
            constraint=models.UniqueConstraint(fields=("schedule", "period_end"), name="audit_pack_once"),
        ),
    ]
