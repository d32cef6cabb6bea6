// SPDX-License-Identifier: GPL-2.0
// Histograms and the timeline.

// The power of two at which a bucket ends, at the latest.
const octave = bound => Math.ceil(Math.log2(Math.max(bound, 1)) - 1e-9);

// All histograms share one scale, so that rows can be compared by eye.
const octaves = profile.rows.reduce((range, { hist }) => hist && hist.length ?
	[Math.min(range[0], octave(hist[0][0])), Math.max(range[1], octave(hist[hist.length - 1][0]))] :
	range, [64, 0]);

function bars(bins, className) {
	const most = largest(bins, bin => bin.count);

	return element("div", { className: `bars ${className}` }, ...bins.map(bin => {
		const bar = element("span", {
			title: `${formatTime(bin.from)} to ${formatTime(bin.to)}: ${formatCount(bin.count)}`,
		});

		bar.style.height = bin.count ? `max(2px, ${100 * bin.count / most}%)` : 0;
		return bar;
	}));
}

function binsOf(hist) {
	const bins = [];

	for (let power = octaves[0] - 1; power <= octaves[1] + 1; power++)
		bins.push({ from: 2 ** (power - 1), to: 2 ** power, count: 0 });
	for (const [bound, count] of hist)
		bins[octave(bound) - octaves[0] + 1].count += count;
	return bins;
}

const axis = (...labels) =>
	element("div", { className: "axis" }, ...labels.map(label => element("span", {}, label)));

function sparkline(row) {
	return row.hist && row.hist.length ? bars(binsOf(row.hist), "spark") : "";
}

function histogram(row) {
	const bins = binsOf(row.hist), from = bins[0].from, to = bins[bins.length - 1].to;

	return element("div", {}, element("h3", {}, "Histogram, by powers of two"), bars(bins, ""),
		       axis(formatTime(from), formatTime(Math.sqrt(from * to)), formatTime(to)));
}

function drawTimeline() {
	const points = layout.timeline.filter(point => point.duration_ns);

	if (points.length < 2)
		return;

	const start = Math.min(...points.map(point => point.start_ns));
	const span = largest(points, point => point.start_ns - start + point.duration_ns);
	const usual = points.map(point => point.duration_ns).sort((a, b) => a - b)[points.length >> 1];
	// A long event may end in a very short last interval, whose rate would dwarf all others.
	const rate = point => point.total_ns / Math.max(point.duration_ns, usual / 2);
	const peak = largest(points, rate);
	const chart = element("div", { className: "timeline" }, ...points.map(point => {
		const bar = element("span", {
			title: `${formatDate(point.start_ns)}, for ${formatTime(point.duration_ns)}\n` +
			       `${formatCount(point.count)} ${layout.events}, ${formatTime(point.total_ns)} ` +
			       `in all, the longest ${formatTime(point.max_ns)}`,
		});

		bar.style.left = `${100 * (point.start_ns - start) / span}%`;
		bar.style.width = `${90 * point.duration_ns / span}%`;
		bar.style.height = point.total_ns ? `max(1px, ${100 * rate(point) / peak}%)` : 0;
		return bar;
	}));

	section("timeline", "Timeline",
		`Total ${layout.time} per second; the top is ${formatTime(peak * 1e9)}.`, chart,
		axis(formatDate(start) || "start", `+${formatTime(span / 2)}`, `+${formatTime(span)}`));
}
