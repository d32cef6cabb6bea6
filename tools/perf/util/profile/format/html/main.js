// SPDX-License-Identifier: GPL-2.0
// The summary, and the order of the page.

function describe(origin) {
	return printable([origin.host, origin.kernel && `kernel ${origin.kernel}`,
			  formatDate(origin.start_ns), origin.cpus && `${origin.cpus} CPUs`,
			  origin.source && `from ${origin.source}`,
			  origin.command && `perf ${origin.command.join(" ")}`]
		.filter(Boolean).join(" \u00b7 "));
}

function drawSummary() {
	const rows = [...profile.rows, omitted];
	const change = sum(profile.rows, row => row.change_ns);
	const cards = [
		[`Total ${layout.time}`, formatTime(totalTime)],
		...(profile.base ? [[omitted.rows ? "Change in these rows" : "Change",
				     formatChange(change), changeClass(change)]] : []),
		[layout.events[0].toUpperCase() + layout.events.slice(1), formatCount(sum(rows, row => row.count))],
		["Longest", formatTime(largest(rows, row => row.max_ns))],
		["Traced for", formatTime(profile.duration_ns)],
		["Still pending", formatCount(sum(rows, row => row.pending))],
		["Lost", formatCount(profile.lost.total), profile.lost.total ? "worse" : ""],
	];

	document.title = [layout.command, printable(profile.host)].filter(Boolean).join(" on ");
	document.getElementById("title").textContent = layout.command;
	document.getElementById("origin").append(describe(profile), ...(profile.base ? [element("br"),
		`Base: ${describe(profile.base)}; ${formatTime(profile.base.duration_ns)}, ` +
		`scaled by ${baseScale.toPrecision(3)}`] : []));
	document.getElementById("summary").append(...cards.map(([title, value, className = ""]) =>
		element("div", {}, element("dt", {}, title), element("dd", { className }, value))));
}

function drawWarnings() {
	const warnings = [
		...Object.entries(profile.lost).filter(([reason, count]) => reason !== "total" && count)
			.map(([reason, count]) =>
				`${formatCount(count)} event${count > 1 ? "s" : ""} could not be timed (${reason}).`),
		profile.sample_period && `Only 1 in ${profile.sample_period} ${layout.events} was timed; ` +
			"counts and totals are estimates.",
		profile.base?.sample_period && `In the base, only 1 in ${profile.base.sample_period} ` +
			`${layout.events} was timed; its figures are estimates.`,
		omitted.rows && `-E has cut ${formatCount(omitted.rows)} rows, with ${formatTime(omitted.total_ns)}.`,
		...(profile.notes || []),
	];

	document.getElementById("warnings").append(...warnings.filter(Boolean)
		.map(text => element("p", { className: "warning" }, printable(text))));
}

drawSummary();
drawWarnings();
if (layout.lead)
	document.getElementById("search").before(element("pre", { id: "lead" }, layout.lead.trim()));
drawTimeline();
drawFlameGraph("waiters", layout.graph, false);
drawFlameGraph("owners", layout.shares.title, true);
drawTable();
layout.lists.forEach(drawList);
