import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import governance.ledger.models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="ActorName",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "entry", "ordinal", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("entry", models.BigIntegerField()),
                ("ordinal", models.IntegerField()),
                ("actor", models.CharField(db_index=True, max_length=100)),
                ("kind", models.CharField(max_length=20)),
                ("name", models.TextField()),
            ],
            options={
                "db_table": "fact_actor",
            },
        ),
        migrations.CreateModel(
            name="Anchoring",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "entry", "ordinal", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("entry", models.BigIntegerField()),
                ("ordinal", models.IntegerField()),
                ("time", models.BigIntegerField()),
                ("size", models.BigIntegerField()),
                ("holder", models.TextField()),
            ],
            options={
                "db_table": "fact_anchoring",
            },
        ),
        migrations.CreateModel(
            name="Content",
            fields=[
                ("key", models.BinaryField(primary_key=True, serialize=False)),
                ("body", models.BinaryField()),
            ],
            options={
                "db_table": "fact_content",
            },
        ),
        migrations.CreateModel(
            name="Cursor",
            fields=[
                ("id", models.SmallIntegerField(primary_key=True, serialize=False)),
                ("position", models.BigIntegerField()),
                ("generation", models.BigIntegerField(help_text="Grows whenever facts are deleted.")),
                ("version", models.IntegerField(help_text="Of the projection that made the facts.")),
            ],
            options={
                "db_table": "ledger_cursor",
            },
        ),
        migrations.CreateModel(
            name="DatasetName",
            fields=[
                ("key", models.BinaryField(primary_key=True, serialize=False)),
                (
                    "folded",
                    models.BinaryField(db_index=True, help_text="The key of the name alone, without case or quotes."),
                ),
                ("text", models.BinaryField()),
            ],
            options={
                "db_table": "fact_name",
            },
        ),
        migrations.CreateModel(
            name="Head",
            fields=[
                ("id", models.SmallIntegerField(primary_key=True, serialize=False)),
                ("size", models.BigIntegerField()),
                ("recorded_at", models.BigIntegerField()),
                ("frontier", models.BinaryField()),
                ("ledger_key", models.TextField()),
                (
                    "local_keys",
                    models.BinaryField(help_text="A digest that tells whether a node holds this ledger's other keys."),
                ),
            ],
            options={
                "db_table": "ledger_head",
            },
        ),
        migrations.CreateModel(
            name="ImportFact",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "entry", "ordinal", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("entry", models.BigIntegerField()),
                ("ordinal", models.IntegerField()),
                (
                    "topic",
                    models.BinaryField(
                        db_index=True, help_text="The key of the entry's kind, its source and its dataset."
                    ),
                ),
                ("digest", models.BinaryField()),
                (
                    "extra",
                    models.BinaryField(
                        help_text="The digest of a part that the source gives only at times; else empty."
                    ),
                ),
            ],
            options={
                "db_table": "fact_import",
            },
        ),
        migrations.CreateModel(
            name="LinkFact",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "entry", "ordinal", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("entry", models.BigIntegerField()),
                ("ordinal", models.IntegerField()),
                ("kind", models.SmallIntegerField()),
                ("name", models.BinaryField(db_index=True)),
                ("other", models.BinaryField(db_index=True)),
                ("time", models.BigIntegerField()),
                ("run_id", models.BinaryField(null=True)),
                ("job", models.BinaryField(null=True)),
                ("source", models.BinaryField()),
            ],
            options={
                "db_table": "fact_link",
            },
        ),
        migrations.CreateModel(
            name="Loss",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "entry", "ordinal", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("entry", models.BigIntegerField()),
                ("ordinal", models.IntegerField()),
                ("redacted", models.BigIntegerField()),
                ("dataset", models.BinaryField(db_index=True)),
            ],
            options={
                "db_table": "fact_loss",
            },
        ),
        migrations.CreateModel(
            name="Redaction",
            fields=[
                ("entry", governance.ledger.models.RowIdField(primary_key=True, serialize=False)),
                ("by_entry", models.BigIntegerField()),
            ],
            options={
                "db_table": "ledger_redaction",
            },
        ),
        migrations.CreateModel(
            name="RefusalFact",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "entry", "ordinal", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("entry", models.BigIntegerField()),
                ("ordinal", models.IntegerField()),
                ("dataset", models.BinaryField(db_index=True, null=True)),
                ("received", models.BigIntegerField()),
                ("count", models.IntegerField()),
            ],
            options={
                "db_table": "fact_refusal",
            },
        ),
        migrations.CreateModel(
            name="SetAside",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "entry", "ordinal", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("entry", models.BigIntegerField()),
                ("ordinal", models.IntegerField()),
                ("reason", models.TextField()),
            ],
            options={
                "db_table": "fact_set_aside",
            },
        ),
        migrations.CreateModel(
            name="TreeNode",
            fields=[
                (
                    "id",
                    governance.ledger.models.RowIdField(help_text="See `node_id`.", primary_key=True, serialize=False),
                ),
                ("digest", models.BinaryField()),
            ],
            options={
                "db_table": "ledger_node",
            },
        ),
        migrations.CreateModel(
            name="Account",
            fields=[
                ("actor", models.CharField(max_length=32, primary_key=True, serialize=False)),
                (
                    "kind",
                    models.CharField(
                        choices=[("producer", "Producer"), ("os-user", "Os User"), ("user", "User")], max_length=20
                    ),
                ),
                ("name", models.CharField(max_length=200)),
            ],
            options={
                "db_table": "access_account",
                "constraints": [models.UniqueConstraint(fields=("kind", "name"), name="access_account_name")],
            },
        ),
        migrations.CreateModel(
            name="User",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                ("last_login", models.DateTimeField(blank=True, null=True, verbose_name="last login")),
                ("username", models.CharField(max_length=150, unique=True)),
                ("email", models.EmailField(blank=True, max_length=254)),
                ("roles", models.CharField(blank=True, help_text="Separated by spaces.", max_length=200)),
                (
                    "party",
                    models.CharField(
                        db_index=True, help_text="The id of the person whom owners' lists name.", max_length=32
                    ),
                ),
                ("is_active", models.BooleanField(default=True, verbose_name="active")),
                (
                    "subject",
                    models.CharField(
                        blank=True, help_text="SHA-256 of their single sign-on's issuer and id.", max_length=64
                    ),
                ),
                (
                    "account",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="user", to="governance.account"
                    ),
                ),
            ],
            options={
                "db_table": "access_user",
            },
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                ("index", governance.ledger.models.RowIdField(primary_key=True, serialize=False)),
                ("recorded_at", models.BigIntegerField()),
                ("kind", models.CharField(max_length=100)),
                ("actor", models.CharField(max_length=100)),
                ("commitment", models.BinaryField()),
                ("leaf_hash", models.BinaryField()),
                (
                    "tag",
                    models.BinaryField(
                        help_text="Of the leaf hash and repeat digest, under a key that the database lacks."
                    ),
                ),
                ("repeat_digest", models.BinaryField(db_index=True, null=True)),
                ("salt", models.BinaryField(null=True)),
                ("payload", models.BinaryField(help_text="zstd", null=True)),
            ],
            options={
                "db_table": "ledger_entry",
                "indexes": [
                    models.Index(
                        condition=models.Q(("kind", "openlineage.event"), _negated=True),
                        fields=["kind"],
                        name="ledger_entry_other_kinds",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="EventFact",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "entry", "ordinal", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("entry", models.BigIntegerField()),
                ("ordinal", models.IntegerField()),
                ("run", models.BinaryField(db_index=True, null=True)),
                ("job", models.BinaryField(null=True)),
                (
                    "sql_for",
                    models.BinaryField(help_text="The key of the parent's run id, if the event has SQL.", null=True),
                ),
                ("voice", models.BinaryField(help_text="The key of the source and its sender.")),
                ("time", models.BigIntegerField()),
                ("received", models.BigIntegerField()),
                ("sender", models.CharField(max_length=100)),
                ("state", models.CharField(max_length=8)),
                ("flags", models.SmallIntegerField()),
                ("content", models.BinaryField()),
                ("detail", models.BinaryField()),
            ],
            options={
                "db_table": "fact_event",
                "indexes": [
                    models.Index(fields=["job", "time"], name="fact_event_job"),
                    models.Index(fields=["voice", "entry"], name="fact_event_voice"),
                    models.Index(
                        condition=models.Q(("sql_for__isnull", False)), fields=["sql_for"], name="fact_event_sql_for"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Link",
            fields=[
                (
                    "digest",
                    models.CharField(
                        help_text="SHA-256 of its key, which is never stored.",
                        max_length=64,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("expires_at", models.DateTimeField()),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="links",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "db_table": "access_link",
            },
        ),
        migrations.CreateModel(
            name="MentionFact",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "entry", "ordinal", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("entry", models.BigIntegerField()),
                ("ordinal", models.IntegerField()),
                ("name", models.BinaryField()),
                ("role", models.SmallIntegerField()),
                ("time", models.BigIntegerField()),
                ("plausible", models.BooleanField(help_text="Its time lies no more than a day after its receipt.")),
                ("run_id", models.BinaryField(null=True)),
                ("job", models.BinaryField(null=True)),
                ("content", models.BinaryField()),
                ("detail", models.BinaryField()),
            ],
            options={
                "db_table": "fact_mention",
                "indexes": [models.Index(fields=["name", "time"], name="fact_mention_name")],
            },
        ),
        migrations.CreateModel(
            name="SignedCheckpoint",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("size", models.BigIntegerField()),
                ("note", models.TextField()),
            ],
            options={
                "db_table": "ledger_checkpoint",
                "indexes": [models.Index(fields=["size"], name="ledger_checkpoint_size")],
            },
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                ("id", models.CharField(max_length=12, primary_key=True, serialize=False)),
                (
                    "digest",
                    models.CharField(
                        help_text="SHA-256 of the token, which is never stored.", max_length=64, unique=True
                    ),
                ),
                ("scopes", models.CharField(help_text="Separated by spaces.", max_length=200)),
                ("job_namespaces", models.JSONField(default=list, help_text="None means any.")),
                ("dataset_namespaces", models.JSONField(default=list, help_text="None means any.")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("revoked_at", models.DateTimeField(null=True)),
                (
                    "account",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="tokens", to="governance.account"
                    ),
                ),
            ],
            options={
                "db_table": "access_token",
            },
        ),
        migrations.AddConstraint(
            model_name="user",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_active", True)), fields=("party",), name="access_user_party"
            ),
        ),
    ]
