// SPDX-License-Identifier: GPL-2.0
// The timeline: a bar for each point, by which the reader chooses a range.

const AXIS_STEPS = 4;

const between = (a, b) => [Math.min(a, b), Math.max(a, b)];

function axisLabel(step) {
	const offset = pointsDuration * step / AXIS_STEPS;
	const point = points.findLast(other => other.offset <= offset);

	return element("span", { style: `left: ${percent(step / AXIS_STEPS)}` },
		       formatClock(point.start + offset - point.offset) + (step ? "" : " UTC"));
}

function describePoint(index, { total_ns, count, max_ns }) {
	return `${describeRange([index, index])}: ${formatTime(total_ns)} of ${layout.time}; ` +
	       `${counted(count, layout.events)} ended; the longest took ${formatTime(max_ns)}`;
}

function describeFolding() {
	const intervals = largest(points, point => point.intervals);
	const folded = sum(pieces, piece => piece.row === foldedRow ? piece.total_ns : 0);
	const jumps = points.filter(({ start, duration }, i) =>
		Math.abs(points[i + 1]?.start - start - duration) > duration / 2).length;

	return [
		jumps && `The axis has ${counted(jumps, "jumps")}: it shows only the traced time.`,
		intervals > 1 && `Each bar joins up to ${intervals} intervals.`,
		folded && "The lightest rows of some bars, with " +
			`${formatPercent(folded, wholeProfile.total_ns)} of the ${layout.time}, ` +
			"are folded into the row (folded). Under a search or in a range, they " +
			"may have more time than the timeline and the table show.",
	].filter(Boolean).join(" ");
}

class Timeline {
	constructor() {
		const durations = points.map(point => point.duration).sort((a, b) => a - b);

		// The rate of a very short last interval could dwarf all others.
		this.shortest = durations[points.length >> 1] / 2 || 1;
		this.bars = points.map((point, index) => this.makeBar(point, index));
		this.open = div("open");
		this.scale = element("span");
		this.readout = element("p", { className: "readout" });
		this.chart = div("timeline", ...this.bars);
		this.chart.onkeydown = event => this.onKey(event);
		this.anchor = 0;
		addEventListener("pointerup", () => this.endDrag());
		onChoice(changes => narrows(changes) && this.draw(changes));
	}

	makeBar(point, index) {
		const bar = element("button", {
			style: `left: ${percent(point.offset / pointsDuration)}; ` +
			       `width: ${percent(point.duration / pointsDuration)}`,
			onclick: event => this.chooseBar(index, event.shiftKey),
			onpointerdown: event => this.drag = event.button ? null : [index, index],
		}, element("span"));

		onPoint(bar, () => {
			this.readout.textContent = bar.ariaLabel;
			if (!this.drag)
				return;
			this.drag[1] = index;
			this.mark(between(...this.drag));
		});
		bar.addEventListener("focus", () => this.makeTabStop(index));
		return bar;
	}

	makeTabStop(index) {
		this.bars.forEach((bar, i) => bar.tabIndex = i === index ? 0 : -1);
	}

	chooseBar(index, extend) {
		const isChosen = choice.range?.every(end => end === index);

		if (!extend || !choice.range)
			this.anchor = index;
		choose({ range: isChosen && !extend ? null : between(this.anchor, index) });
	}

	endDrag() {
		const drag = this.drag;

		this.drag = null;
		if (!drag || drag[0] === drag[1])
			return;
		this.anchor = drag[0];
		choose({ range: between(...drag) });
	}

	onKey(event) {
		const at = this.bars.indexOf(event.target), End = points.length - 1;
		const next = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End }[event.key];

		if (event.key === "Escape")
			choose({ range: null });
		if (!this.bars[next] || event.altKey)
			return;
		event.preventDefault();
		this.bars[next].focus();
		if (!event.shiftKey)
			return;
		if (!choice.range)
			this.anchor = at;
		choose({ range: between(this.anchor, next) });
	}

	mark(range) {
		const [first, last] = range ?? [];

		this.chart.classList.toggle("narrowed", !!range);
		this.bars.forEach((bar, i) => bar.ariaPressed = i >= first && i <= last);
	}

	drawBars() {
		const sums = sumPoints(matches);
		const rates = sums.map((total, i) =>
			total.total_ns / Math.max(points[i].duration, this.shortest));
		const top = Math.max(...rates), peak = rates.indexOf(top);

		this.bars.forEach((bar, i) => {
			bar.firstChild.style.height =
				rates[i] && `max(1px, ${percent(rates[i] / top)})`;
			bar.ariaLabel = describePoint(i, sums[i]);
		});
		this.scale.textContent = `${capitalized(layout.time)} per second; the top is ` +
					 `${formatTime(top * 1e9)}. `;
		this.readout.textContent = top ? `The peak, ${this.bars[peak].ariaLabel}` : "";
		this.makeTabStop(peak);
	}

	// What has not ended is in no bar, and a hang must not look like calm.
	drawOpen() {
		const open = addRows(allRows.filter(row => row.age_ns && matches(row)));
		const length = Math.min(open.age_ns / pointsDuration, 1);

		this.open.hidden = !open.pending;
		this.open.textContent = "Not in the bars: " +
			`${counted(open.pending, layout.events)} pending at the end, ` +
			`the oldest for at least ${formatTime(open.age_ns)}`;
		this.open.style.backgroundSize = `${percent(length)} 5px`;
	}

	draw(changes) {
		if ("search" in changes) {
			this.drawBars();
			this.drawOpen();
		}
		this.mark(choice.range);
	}
}

function drawTimeline() {
	if (points.length < 2 || !pointsDuration)
		return;

	const timeline = new Timeline(), folding = describeFolding();
	const labels = Array.from({ length: AXIS_STEPS + 1 }, (_, step) => axisLabel(step));

	section("timeline", "Timeline",
		hint(timeline.scale, "Choose a bar, or drag over several, to narrow the page to " +
		     "them. Keys: arrows, Enter, Shift for a range, Escape."),
		folding && warning(folding),
		timeline.chart, div("axis", ...labels), timeline.open, timeline.readout);
}
