from typing import Any

from django.db import migrations

# By geography, for the secretary to check. It is not taken from a list of the WBF's.
ZONES = {
    1: "AND AZE GIB GRL KOS MDA",
    4: "AFG BHU IRI IRQ KAZ KGZ MDV NEP OMA TJK TKM UZB YEM",
    5: "BAH BIZ CAY CUB DMA ESA GRN HON IVB LCA MSR NCA PUR SXM TCA VIN",
    6: "BRU CAM LAO MYA PRK VIE",
    7: "ASA COK FIJ FSM GUM KIR MHL NRU PLW PNG SAM SOL TGA TUV VAN",
    8: "ALG ANG BDI BEN BUR CAF CGO CHA CIV CMR COD COM CPV DJI ERI ETH GAB GAM GBS GEQ GHA GUI LBA LBR LES MAW MLI "
    "MOZ MTN NAM NGR NIG RWA SEN SEY SLE SOM SSD STP SUD SWZ TOG",
}


def seed(apps: Any, editor: Any) -> None:
    """Leaves each nation that the secretary has moved, even to no zone."""
    nation = apps.get_model("titles", "Nation")
    moves = apps.get_model("registry", "Action").objects.filter(verb="nation.zoned").values_list("details", flat=True)
    settled = {*nation.objects.values_list("code", flat=True), *(move.get("nation") for move in moves)}
    nation.objects.bulk_create(
        nation(code=code, zone=zone) for zone, codes in ZONES.items() for code in codes.split() if code not in settled
    )


class Migration(migrations.Migration):
    dependencies = [
        ("titles", "0011_undated_titles"),
    ]

    operations = [migrations.RunPython(seed, migrations.RunPython.noop)]
