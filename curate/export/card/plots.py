"""The card's plots, as SVG."""

from collections.abc import Mapping, Sequence

_COLOURS = ("#0072b2", "#e69f00", "#009e73")
_LEFT, _TOP, _WIDTH, _HEIGHT = 56, 40, 560, 160


def stacked_bars(
    title: str, ticks: Sequence[str], series: Sequence[str], counts: Mapping[tuple[int, str], int]
) -> str:
    """Return a bar for each tick, made of the counts of up to three series. No text is a user's."""
    tallest = max(sum(counts.get((at, name), 0) for name in series) for at in range(len(ticks)))
    pitch, floor = _WIDTH / len(ticks), _TOP + _HEIGHT
    marks = [f'<text x="{_LEFT}" y="22" font-weight="bold">{title}</text>']
    for value, y in ((0, float(floor)), (tallest, _TOP)):
        marks.append(f'<path d="M{_LEFT} {y}h{_WIDTH}" stroke="#bbb"/>')
        marks.append(f'<text x="{_LEFT - 6}" y="{y + 4}" text-anchor="end">{value:,}</text>')
    for at, (name, colour) in enumerate(zip(series, _COLOURS, strict=False)):
        marks.append(
            f'<text x="{340 + 95 * at}" y="22"><tspan fill="{colour}">■</tspan> {name}</text>'
        )
    for at, tick in enumerate(ticks):
        x, y = _LEFT + at * pitch, float(floor)
        marks.append(f'<text x="{x + 0.05 * pitch:.1f}" y="{floor + 18}">{tick}</text>')
        for name, colour in zip(series, _COLOURS, strict=False):
            y -= (height := _HEIGHT * counts.get((at, name), 0) / tallest)
            shape = (
                f'x="{x + 0.05 * pitch:.1f}" y="{y:.1f}" width="{0.9 * pitch:.1f}" '
                f'height="{height:.1f}"'
            )
            marks += [f'<rect {shape} fill="{colour}"/>'] if height else []
    head = (
        '<svg xmlns="http://www.w3.org/2000/svg" width="640" height="230" '
        'font-family="sans-serif" font-size="13">'
    )
    return "\n".join([head, '<rect width="640" height="230" fill="white"/>', *marks, "</svg>\n"])
