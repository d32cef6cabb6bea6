// SPDX-License-Identifier: GPL-2.0
// Histograms, by powers of two.

// All small histograms share one scale, so that rows can be compared by eye.
const octaves = allRows.filter(row => row.hist?.length).reduce(([first, last], { hist }) =>
	[Math.min(first, octave(hist[0][0])), Math.max(last, octave(hist.at(-1)[0]))], [64, 0]);

// The count of each power of two from first to last, and its fraction of the largest.
function binsOf(hist, [first, last]) {
	const counts = new Array(last - first + 1).fill(0);

	for (const [bound, count] of hist)
		counts[octave(bound) - first] += count;
	return counts.map((count, i) =>
		({ count, power: first + i, size: count / Math.max(...counts) }));
}

const barLength = bin => bin.count ? `max(2px, ${percent(bin.size)})` : 0;

function sparkline(hist) {
	return !hist.length ? "" : div("spark", ...binsOf(hist, octaves)
		.map(bin => element("span", { style: `height: ${barLength(bin)}` })));
}

function histogram(hist) {
	return div("histogram",
		...binsOf(hist, [octave(hist[0][0]), octave(hist.at(-1)[0])]).flatMap(bin => [
			element("span", {}, `< ${formatTime(2 ** bin.power)}`),
			element("span", { className: "count" }, formatCount(bin.count)),
			element("div", { style: `width: ${barLength(bin)}` }),
		]));
}
