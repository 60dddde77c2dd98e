from typing import Any

from django.db import migrations, models

# A starting point for the secretary to check. It is not taken from a list of the WBF's.
ZONES = {
    1: "ALB ARM AUT BEL BIH BLR BUL CRO CYP CZE DEN ENG ESP EST FIN FRA FRO GBR GEO GER GGY GRE HUN IMN IRL ISL ISR ITA "
    "JEY LAT LBN LIE LTU LUX MKD MLT MNE MON NED NIR NOR POL POR ROU RUS SCO SLO SMR SRB SUI SVK SWE TUR UKR WAL",
    2: "CAN MEX USA",
    3: "ARG BOL BRA CHI COL ECU PAR PER URU VEN",
    4: "BAN BRN IND JOR KSA KUW PAK PLE QAT SRI SYR UAE",
    5: "AIA ANT ARU BAR BER CRC CUW DOM GLP GUA GUF GUY HAI ISV JAM MTQ PAN SKN SUR TTO",
    6: "CHN HKG INA JPN KOR MAC MAS MGL PHI SGP THA TLS TPE",
    7: "AUS NCL NZL PYF",
    8: "BOT EGY KEN MAD MAR MRI REU RSA TAN TUN UGA ZAM ZIM",
}


def seed(apps: Any, editor: Any) -> None:
    nation = apps.get_model("titles", "Nation")
    nation.objects.bulk_create(nation(code=code, zone=zone) for zone, codes in ZONES.items() for code in codes.split())


class Migration(migrations.Migration):
    dependencies = [
        ("titles", "0004_editions"),
    ]

    operations = [
        migrations.CreateModel(
            name="Nation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("code", models.CharField(max_length=3, unique=True)),
                (
                    "zone",
                    models.PositiveSmallIntegerField(
                        choices=[
                            (1, "Zone 1: Europe"),
                            (2, "Zone 2: North America"),
                            (3, "Zone 3: South America"),
                            (4, "Zone 4: Asia and the Middle East"),
                            (5, "Zone 5: Central America and the Caribbean"),
                            (6, "Zone 6: Asia Pacific"),
                            (7, "Zone 7: South Pacific"),
                            (8, "Zone 8: Africa"),
                        ]
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "zones",
            },
        ),
        migrations.CreateModel(
            name="Report",
            fields=[],
            options={
                "verbose_name_plural": "report",
                "proxy": True,
                "indexes": [],
                "constraints": [],
            },
            bases=("titles.nation",),
        ),
        migrations.RunPython(seed, migrations.RunPython.noop),
    ]
