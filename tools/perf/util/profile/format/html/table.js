// SPDX-License-Identifier: GPL-2.0
// The table of rows, and the lists beside it.

const PAGE_ROWS = 100;

const numberColumn = (title, value, format = formatTime) => ({ title, value, format, numeric: true });

// A thread's id shares the column of its name.
function keyColumns() {
	const hasCode = layout.members.some(member => member.type === "code");
	const isId = member => member.type === "number" && member.name !== member.key;
	const shown = layout.members.filter(member => !isId(member) && (member.name !== "stack" || !hasCode));

	return shown.sort((a, b) => a.place - b.place).map(member => {
		const id = layout.members.find(other => other.key === member.key && isId(other));

		return {
			title: member.name.replace("_stack", " at"),
			value: ({ key }) => member.type === "stack" ? key[member.name][0] || "" :
				id && key[id.name] >= 0 ? `${key[member.name]}/${key[id.name]}` : key[member.name],
			format: printable,
			numeric: member.type === "number",
		};
	});
}

function figureColumns() {
	const parts = layout.parts.filter(part => !part.detail && profile.rows.some(row => row[part.name]));
	const changes = [
		{ ...numberColumn("change", row => row.change_ns, formatChange), style: changeClass },
		numberColumn("base total", row => row.base.total_ns * baseScale),
		numberColumn("base count", row => row.base.count * baseScale, formatCount),
	];
	const pending = numberColumn("pending", row => row.pending, formatCount);

	return [
		...(profile.base ? changes : []),
		numberColumn("total", row => row.total_ns),
		numberColumn("share", row => row.total_ns, ns => formatShare(ns, totalTime)),
		numberColumn("count", row => row.count, formatCount),
		numberColumn("p50", row => row.p50_ns),
		numberColumn("p99", row => row.p99_ns),
		numberColumn("max", row => row.max_ns),
		...parts.map(part => numberColumn(part.title, row => row[part.name])),
		...(profile.rows.some(row => row.pending) ? [pending] : []),
	];
}

function detailsOf(row) {
	const block = (title, lines) => element("div", {}, element("h3", {}, title),
		element("div", { className: "stack" }, lines.map(printable).join("\n")));
	const times = [
		...["min", "p50", "p90", "p99", "p999", "max"].map(title => ({ title, name: `${title}_ns` })),
		...layout.parts.filter(part => part.detail),
	].filter(time => time.name in row);

	return element("div", {},
		row.hist && row.hist.length ? histogram(row) : "",
		block("Times", times.map(time => time.title.padEnd(6) + formatTime(row[time.name]))),
		row.worst ? block("The longest", [`${row.worst.thread}/${row.worst.tid}`,
						  formatDate(row.worst.time_ns)]) : "",
		...layout.members.filter(member => member.type === "stack")
			.map(member => block(member.key, row.key[member.name])));
}

class Table {
	constructor() {
		this.columns = [...keyColumns(), ...figureColumns()];
		this.rows = [...profile.rows];
		this.query = "";
		this.headers = this.columns.map(column => this.header(column));
		this.body = element("tbody");
		this.more = element("button", { className: "more", onclick: () => this.showMore() });
		this.status = element("p", { className: "hint" });
		this.nodes = [element("div", { className: "scroll" }, element("table", {},
			element("thead", {}, element("tr", {}, ...this.headers, element("th", {}, "histogram"))),
			this.body)), this.status, this.more];
		onSearch(query => {
			this.query = query;
			this.draw();
		});
		this.draw();
	}

	header(column) {
		const header = element("th", { className: column.numeric ? "number" : "" },
			element("button", { onclick: () => this.sort(column, header) }, column.title));

		return header;
	}

	sort(column, header) {
		const before = header.getAttribute("aria-sort");
		const down = before ? before === "ascending" : column.numeric;
		const compare = (a = -1, b = -1) => (a > b) - (a < b);

		this.headers.forEach(other => other.removeAttribute("aria-sort"));
		header.setAttribute("aria-sort", down ? "descending" : "ascending");
		this.rows.sort((a, b) => compare(column.value(a), column.value(b)) * (down ? -1 : 1));
		this.draw();
	}

	line(row) {
		const line = element("tr", { className: "row" }, ...this.columns.map(column => {
			const value = column.value(row);

			return element("td", {
				className: `${column.numeric ? "number" : "name"} ${column.style ? column.style(value) : ""}`,
				title: column.numeric ? "" : column.format(value),
			}, column.format(value));
		}), element("td", {}, sparkline(row)));
		let details = null;

		onActivate(line, () => {
			if (details)
				details.remove();
			details = details ? null : element("tr", { className: "detail" },
				element("td", { colSpan: this.columns.length + 1 }, detailsOf(row)));
			if (details)
				line.after(details);
		});
		return line;
	}

	showMore() {
		const next = this.matches.slice(this.shown, this.shown + PAGE_ROWS);

		this.body.append(...next.map(row => this.line(row)));
		this.shown += next.length;
		this.more.hidden = this.shown === this.matches.length;
		this.more.textContent = `Show more (${formatCount(this.matches.length - this.shown)} left)`;
	}

	draw() {
		const textOf = row => Object.values(row.key).flat().map(printable).join("\n").toLowerCase();

		this.matches = this.query ? this.rows.filter(row => textOf(row).includes(this.query)) : this.rows;
		this.shown = 0;
		this.body.replaceChildren();
		this.showMore();

		const time = sum(this.matches, row => row.total_ns);

		this.status.textContent = `${formatCount(this.matches.length)} of ${formatCount(this.rows.length)} ` +
			`rows: ${formatTime(time)}, ${formatShare(time, totalTime)} of the total.`;
	}
}

function drawTable() {
	section("table", profile.base ? "Changes" : "Rows",
		"Click a heading to sort, and a row for its histogram, stacks and longest event.",
		...new Table().nodes);
}

function listCell(name, value) {
	if (value === undefined)
		return element("td", {});
	if (name.endsWith("_ns"))
		return element("td", { className: "number" }, formatTime(value));
	return element("td", { className: "name" }, [value].flat().map(printable).join("\n"));
}

function drawList(name) {
	const items = profile[name], title = name[0].toUpperCase() + name.slice(1).replace("_", " ");

	if (!items || !items.length)
		return;

	const records = items.slice(0, 10 * PAGE_ROWS)
		.map(item => Array.isArray(item) ? { threads: item.join(" \u2192 ") } : item);
	const names = [...new Set(records.flatMap(record => Object.keys(record)))];

	section(name, title, `${formatCount(items.length)} at the end of the trace` +
		(records.length < items.length ? `; these are the first ${records.length}.` : "."),
		element("div", { className: "scroll" }, element("table", {},
			element("tr", {}, ...names.map(key =>
				element("th", {}, key.replace(/_ns$/, "").replaceAll("_", " ")))),
			...records.map(record => element("tr", {}, ...names.map(key => listCell(key, record[key])))))));
}
