// SPDX-License-Identifier: GPL-2.0
// The table, and the choice of its keys.

const PAGE_ROWS = 100;
// As in the text: a diff's line with at most this part of the time, on both sides, means little.
const SMALL_PART = 0.01;

const compareTexts = new Intl.Collator("en", { numeric: true }).compare;
const compareNumbers = (a, b) => (a > b) - (a < b);

function checkbox(title, isChecked, onChange) {
	const input = element("input", { type: "checkbox" });

	input.onchange = () => onChange(input.checked);
	onChoice(() => input.checked = isChecked());
	return element("label", {}, input, title);
}

function groupChooser() {
	const has = key => choice.group.includes(key);
	const toggle = (key, on) => {
		const group = coarsestKeys.filter(other => other === key ? on : has(other));

		choose({ group: group.length ? group : firstKeys });
	};
	const boxes = coarsestKeys.map(key =>
		checkbox(key.title, () => has(key), on => toggle(key, on)));

	if (keys.some(key => key.id))
		boxes.push(checkbox("tell ids apart", () => choice.ids, ids => choose({ ids })));
	return element("div", { id: "group", role: "group", ariaLabel: "Group by" },
		       "Group by", ...boxes);
}

function tableHints() {
	return [
		selection.total.shares &&
			"Shares: a wait that outlasts an owner is split into one share for each " +
			"owner. Count has the last share, and shares has the others. The total " +
			"has all, so it can exceed count \u00d7 max; avg, max and the " +
			"percentiles describe single shares.",
		choice.range &&
			`In a range, total is the time within it, count is the ${layout.events} ` +
			"that ended in it, and max is the whole of the longest that touches it. " +
			"Percentiles need the whole trace.",
		choice.range && profile.base && "The base counts at its mean rate.",
		profile.base &&
			"Change sorts by size, whatever its sign. Faint lines have at most 1% " +
			"of the time on both sides, too little to mean much.",
	].filter(Boolean).map(text => hint(text));
}

function isSmall(group) {
	const all = selection.unsearched;

	return !!profile.base && group.total_ns <= SMALL_PART * all.total_ns &&
	       group.base.total_ns <= SMALL_PART * all.base.total_ns;
}

class Table {
	constructor() {
		this.head = element("tr");
		this.body = element("tbody");
		this.status = hint();
		this.hints = element("div");
		this.more = element("button", { className: "more" });
		this.more.onclick = () => this.showMore();
		this.table = element("table", {}, element("thead", {}, this.head), this.body);
		this.nodes = [this.hints, this.table, this.more, this.status];
		onChoice(() => this.draw());
	}

	header(column, index) {
		const isSorted = column === this.sorted;
		const sort = () => {
			const ascending = isSorted ? !choice.ascending : !column.numeric;

			choose({ sort: column.title, ascending });
			this.head.querySelectorAll("button")[index].focus();
		};

		return element("th", {
			className: column.numeric ? "number" : "",
			ariaSort: !isSorted ? null : choice.ascending ? "ascending" : "descending",
		}, element("button", { onclick: sort }, column.title));
	}

	line(group) {
		const cells = this.columns.map(({ numeric, className, text }) => element("td", {
			className: `${numeric ? "number" : "name"} ${className?.(group) ?? ""}`,
		}, text(group)));
		const line = element("tr", { className: "row" }, ...cells);
		const details = () => element("tr", { className: "detail" },
			element("td", { colSpan: line.cells.length }, detailsOf(group)));

		line.classList.toggle("small", isSmall(group));
		if (this.hasSparklines)
			line.append(element("td", {}, sparkline(histogramOf(group))));
		onActivate(line, () => {
			if (line.classList.toggle("opened"))
				line.after(details());
			else
				line.nextSibling.remove();
		});
		return line;
	}

	showMore() {
		const next = this.groups.splice(0, PAGE_ROWS);

		this.body.append(...next.map(group => this.line(group)));
		this.more.hidden = !this.groups.length;
		this.more.textContent = `Show more (${formatCount(this.groups.length)} left)`;
	}

	sortedGroups() {
		const { numeric, value } = this.sorted;
		const compare = numeric ? compareNumbers : compareTexts;

		return selection.groups.map(group => [value(group) || (numeric ? 0 : ""), group])
			.sort(([a], [b]) => choice.ascending ? compare(a, b) : compare(b, a))
			.map(([, group]) => group);
	}

	draw() {
		const titled = title => this.columns.find(column => column.title === title);

		this.columns = [...keyColumns(), ...figureColumns()];
		this.sorted = titled(choice.sort) ?? titled("change") ?? titled("total");
		this.groups = this.sortedGroups();
		this.hasSparklines = !choice.range && !profile.base &&
				     choice.group.length < MAX_KEY_COLUMNS;
		this.head.replaceChildren(
			...this.columns.map((column, i) => this.header(column, i)),
			this.hasSparklines ? element("th", {}, "histogram") : "");
		this.body.replaceChildren();
		this.showMore();
		this.status.textContent = `${describeMatches()}.`;
		this.hints.replaceChildren(...tableHints());
	}
}

function drawTable() {
	const table = section("table", profile.base ? "Changes" : "Table",
		hint("Choose a heading to sort, or a line for its other keys and its stacks."),
		groupChooser(), ...new Table().nodes);

	table.tabIndex = -1;
	// Following the link would replace the choices in the address.
	Object.assign(document.getElementById("skip"), {
		hidden: false,
		onclick: event => {
			event.preventDefault();
			table.focus();
			table.scrollIntoView();
		},
	});
}
