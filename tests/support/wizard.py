def games_table(order, count=40, on="2026-03-10", kind="regular", prefix="g"):
    """`count` made-up games that all finish in `order`, such as "ann bob cy"."""
    seats = list(enumerate(order.split(), 1))
    lines = [f"{prefix}{n},{on}T12:00Z,{kind},{name},{place}\n" for n in range(count) for place, name in seats]
    return ("game,played_at,kind,player,place\n" + "".join(lines)).encode()
