// SPDX-License-Identifier: GPL-2.0
// The rows, and their sums.

const noFigures = { count: 0, shares: 0, total_ns: 0, max_ns: 0, pending: 0, age_ns: 0 };

// --diff compares rates: the base counts as if it had lasted as long as this profile.
const baseScale = profile.base?.scale ?? 1;
const scaled = (base, scale) =>
	({ ...base, count: base.count * scale, total_ns: base.total_ns * scale });
const changeOf = row => row.total_ns - row.base.total_ns;
// On a coarse clock, an event may last 0 ns.
const isTimed = row => row.max_ns || (row.count && !row.total_ns);
const makeRow = row => ({ ...noFigures, ...row, base: scaled(row.base ?? noFigures, baseScale) });

function makeOmittedRow() {
	const rest = name => layout.base[name] - sum(profile.rows, row => row.base[name]);

	return makeRow({
		...profile.omitted, key: { label: "(cut by -E)" },
		base: profile.base &&
		      { max_ns: 0, count: rest("count"), total_ns: rest("total_ns") },
	});
}

const allRows = [...profile.rows.map(makeRow), ...(profile.omitted ? [makeOmittedRow()] : [])];
const parts = layout.parts.filter(part => allRows.some(row => part.name in row));
const SUMS = ["count", "shares", "total_ns", "pending", ...parts.map(part => part.name)];

// A histogram, as [bound, count], of rows that all have one.
function addHistograms(rows) {
	const counts = new Map();

	if (rows.some(row => !row.hist && row.max_ns))
		return undefined;
	for (const [bound, count] of rows.flatMap(row => row.hist ?? []))
		counts.set(bound, (counts.get(bound) ?? 0) + count);
	return [...counts].sort((a, b) => a[0] - b[0]);
}

function addRows(rows) {
	const total = { rows, key: rows[0]?.key }, timed = rows.filter(isTimed);

	for (const name of SUMS)
		total[name] = sum(rows, row => row[name] ?? 0);
	total.max_ns = largest(rows, row => row.max_ns);
	total.min_ns = timed.reduce((least, row) => Math.min(least, row.min_ns), total.max_ns);
	total.age_ns = largest(rows, row => row.age_ns);
	total.base = {
		count: sum(rows, row => row.base.count),
		total_ns: sum(rows, row => row.base.total_ns),
		max_ns: largest(rows, row => row.base.max_ns),
	};
	return total;
}

const wholeProfile = addRows(allRows);
const histogramOf = cached(group => addHistograms(group.rows) ?? []);

// The sums of the rows for whose keys identityOf() gives the same.
function groupRows(rows, identityOf) {
	const groups = new Map();

	for (const row of rows) {
		const identity = identityOf(row.key);

		(groups.get(identity) ?? groups.set(identity, []).get(identity)).push(row);
	}
	return [...groups.values()].map(addRows);
}

function average(group) {
	const estimated = sum(parts.filter(part => part.estimated), part => group[part.name]);
	const timed = group.count + group.shares;

	return timed ? (group.total_ns - estimated) / timed : undefined;
}

// The power of two at which a bucket ends, at the latest.
const octave = bound => Math.ceil(Math.log2(Math.max(bound, 1)) - 1e-9);

// As profile_hist__quantile(), so that the page and the text agree.
function quantile(group, permille) {
	const hist = histogramOf(group), count = sum(hist, bucket => bucket[1]);
	const rank = Math.ceil(count * permille / 1000), { min_ns: min, max_ns: max } = group;
	let seen = 0;

	if (!count)
		return undefined;

	const [bound] = hist.find(bucket => (seen += bucket[1]) >= rank);
	const low = bound - 2 ** Math.max(octave(bound) - 4, 0), high = bound - 1;

	if (max < low || (max <= high && rank === count))
		return max;
	if (min > high || (min >= low && rank === 1))
		return min;
	return Math.floor((Math.max(low, min) + Math.min(high, max)) / 2);
}
