// SPDX-License-Identifier: GPL-2.0
// When each row had its time: the points and pieces that html.c has written.

const FOLDED = -1, OMITTED = -2;
const foldedRow = makeRow({ key: { label: "(folded)" } });

const points = layout.points.map(([start, duration, intervals]) =>
	({ start, duration, intervals }));
const pieces = layout.pieces.map(([point, row, count, shares, total_ns, max_ns, from, to]) => ({
	point, count, shares, total_ns, max_ns, from, to,
	row: row === FOLDED ? foldedRow : row === OMITTED ? allRows.at(-1) : allRows[row],
}));

// Traces that were merged follow each other, without the gaps between them.
let pointsDuration = 0;

for (const point of points) {
	point.offset = pointsDuration;
	pointsDuration += point.duration;
}

const endOf = point => point.offset + point.duration;

// Calls add(index, ns) for each point in which the piece has time.  Time before the trace has none.
function spread(piece, add) {
	if (!(piece.from > piece.to)) {
		add(piece.point, piece.total_ns);
		return;
	}
	for (let i = piece.point; i >= 0; i--) {
		const ago = points[piece.point].start - points[i].start;
		const overlap = Math.min(piece.from, ago) -
				Math.max(piece.to, ago - points[i].duration);

		if (overlap > 0)
			add(i, piece.total_ns * overlap / (piece.from - piece.to));
		if (ago >= piece.from || points[i - 1]?.start >= points[i].start)
			break;
	}
}

// Adds each piece to figuresAt(index, row), unless that gives nothing.
function addPieces(chosen, figuresAt) {
	for (const piece of chosen) {
		spread(piece, (index, ns) => {
			const figures = figuresAt(index, piece.row);

			if (!figures)
				return;
			figures.total_ns += ns;
			figures.max_ns = Math.max(figures.max_ns, piece.max_ns);
		});

		const figures = (piece.count || piece.shares) && figuresAt(piece.point, piece.row);

		if (figures) {
			figures.count += piece.count;
			figures.shares += piece.shares;
		}
	}
}

// The sums, for each point, of the rows that pass.
function sumPoints(passes) {
	const sums = points.map(() => ({ ...noFigures }));

	addPieces(pieces.filter(piece => passes(piece.row)), index => sums[index]);
	return sums;
}

// The rows, with only what they had in a range of points.  The base counts at its mean rate.
function rowsInRange([first, last]) {
	const end = endOf(points[last]), after = pointsDuration - end, rows = new Map();
	const fraction = (end - points[first].offset) / pointsDuration;
	const figuresOf = row => findNew(rows, row, () =>
		({ ...noFigures, key: row.key, base: scaled(row.base, fraction) }));

	for (const row of allRows) {
		if (row.base.total_ns)
			figuresOf(row);
		if (row.pending && row.age_ns >= after)
			Object.assign(figuresOf(row), { pending: row.pending, age_ns: row.age_ns });
	}
	addPieces(pieces, (index, row) => index >= first && index <= last && figuresOf(row));
	return [...rows.values()];
}

// A time of day; with the date if the points are not all of one day.
function formatClock(ns) {
	const day = time => formatDate(time).slice(0, 10);

	return formatDate(ns).slice(day(points[0].start) === day(points.at(-1).start) ? 11 : 0, -4);
}

function describeRange([first, last]) {
	const from = points[first], to = points[last];

	return `${formatClock(from.start)} to ${formatClock(to.start + to.duration)} UTC ` +
	       `(${formatTime(endOf(to) - from.offset)})`;
}
