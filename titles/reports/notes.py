"""How the figures are counted, as the page and the workbook say it."""

NOTES = {
    "Figures": "These are the posted results that end in the span, as they stand after any correction. A player "
    "counts once, however many events and linked accounts they have. An earner won points in the span. Robots, "
    "fill-ins, unnamed guests and those who were listed but did not play are left out. Points are as awarded, before "
    "depreciation, and without adjustments and opening balances.",
    "Organisers": "Someone who played at two organisers counts at each, and once in all if their accounts are linked.",
    "Months": "Someone who played in two months counts in each, and once in all.",
    "Countries": "A player counts under the country now on their record. Only those who have earned at some time "
    "have a record. An event counts for each country that had a player in it.",
    "Zones": "Each nation counts under the zone that it is in today. An event counts for each zone that had a player "
    "in it.",
    "On time": "Of the results that were sent or are overdue, posted or not. A late result stays late when it is "
    "accepted. Results that were loaded in bulk are left out, since their timing is not known. The share is rounded "
    "down.",
    "Titles": "Only WOTP can be lost: at a year start, by an adjustment or by death. It is not counted as won or lost "
    "for those who already have a life title. A title that a correction took away counts as never won, and one that "
    "came with an opening balance as taken over. Holders are counted at the span's end, each under their highest "
    "title only.",
}
