// SPDX-License-Identifier: GPL-2.0
// The lists beside the table: the causes of --why, and pending work items.

const MAX_LIST_ITEMS = 1000;

const formatAge = item =>
	(item.age_is_bound || item.before_trace ? "at least " : "") + formatTime(item.age_ns);

const pendingColumns = {
	age: formatAge,
	name: item => `${item.name} (${item.class})`,
	state: item => item.state,
	cpu: item => item.cpu >= 0 ? item.cpu : "",
	thread: item => item.tid > 0 ? item.tid : "",
	item: item => item.item === "0x0" ? "" : item.item,
	workers: item => item.workers ?? "",
};

function drawCauses() {
	if (layout.lead)
		main.append(element("pre", { id: "lead" }, layout.lead.trim()));
}

function drawPendingItems() {
	const items = profile.pending_items ?? [], shown = items.slice(0, MAX_LIST_ITEMS);
	const titles = Object.keys(pendingColumns)
		.filter(title => shown.some(item => pendingColumns[title](item) !== ""));
	const line = item => element("tr", {}, ...titles.map(title =>
		element("td", { className: "name" }, printable(pendingColumns[title](item)))));
	const head = element("tr", {}, ...titles.map(title => element("th", {}, title)));

	if (!items.length)
		return;
	section("pending", "Pending at the end",
		hint(`${counted(items.length, "items")}, not in the counts and times above.`,
		     shown.length < items.length ? ` These are the first ${shown.length}.` : ""),
		element("table", {}, head, ...shown.map(line)));
}
