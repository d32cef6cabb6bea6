// SPDX-License-Identifier: GPL-2.0
// What the reader has chosen.  It is kept in the address, so it survives Back and can be sent on.

// search: a text.  range: [first, last] point, or null.  group: keys.  ids: whether ids tell
// groups apart.  sort: the title of a column.  ascending: its order.
const choice = {};
// unsearched: the sum of the rows in the range.  rows: those of them that the search finds.
// total: their sum.  groups: their sums by the chosen keys.
const selection = {};
const listeners = [];

const matches = row => !searched() || searchText(row.key).includes(searched());
const searched = () => choice.search.trim().toLowerCase();

// Calls listener(changes) with the members of the choice that have changed; at first, with all.
const onChoice = listener => listeners.push(listener);
const narrows = changes => "search" in changes || "range" in changes;

function apply(changes) {
	Object.assign(choice, changes);
	if ("range" in changes) {
		const { range } = changes;

		selection.unsearched = range ? addRows(rowsInRange(range)) : wholeProfile;
	}
	if (narrows(changes)) {
		selection.rows = selection.unsearched.rows.filter(matches);
		selection.total = addRows(selection.rows);
	}
	selection.groups = groupRows(selection.rows,
		values => choice.group.map(key => key.identity(values, choice.ids)).join("\0"));
	for (const listener of listeners)
		listener(changes);
}

// The address is replaced, so that Back leaves the page and does not undo a choice.
function choose(changes) {
	apply(changes);
	history.replaceState(null, "", "#" + new URLSearchParams({
		search: choice.search, range: choice.range?.join("-") ?? "",
		group: choice.group.map(key => key.name).join(" "), ids: Number(choice.ids),
		sort: choice.sort, order: choice.ascending ? "ascending" : "descending",
	}));
}

function readAddress() {
	const given = new URLSearchParams(location.hash.slice(1));
	const range = given.get("range")?.match(/^(\d+)-(\d+)$/)?.slice(1).map(Number);
	const group = coarsestKeys.filter(key => given.get("group")?.split(" ").includes(key.name));

	apply({
		search: given.get("search") ?? "",
		range: range && range[0] <= range[1] && range[1] < points.length ? range : null,
		group: group.length ? group : firstKeys,
		// Two runs rarely have the same ids.
		ids: given.has("ids") ? given.get("ids") === "1" : !profile.base,
		sort: given.get("sort") ?? layout.sort,
		ascending: given.get("order") === "ascending",
	});
}

function describeMatches() {
	const { total, unsearched, groups } = selection;

	return `${formatCount(total.rows.length)} of ${counted(unsearched.rows.length, "rows")}, ` +
	       `in ${counted(groups.length, "groups")}: ${formatTime(total.total_ns)}, ` +
	       (profile.base ? `a change of ${formatChange(changeOf(total))}` :
		`${formatPercent(total.total_ns, unsearched.total_ns)} of the ${layout.time}`);
}

function drawSearch() {
	const input = element("input", {
		id: "search", type: "search", autocomplete: "off",
		placeholder: "Search names and frames", ariaLabel: "Search names and frames",
		oninput: () => choose({ search: input.value }),
	});
	const found = element("output", { id: "found" });
	const range = element("button", { id: "range", onclick: () => choose({ range: null }) });

	main.append(element("div", { id: "toolbar" }, input, found, range));
	onChoice(() => {
		input.value = choice.search;
		found.value = searched() && describeMatches();
		range.hidden = !choice.range;
		range.textContent = choice.range && `Only ${describeRange(choice.range)} \u00d7`;
	});
}
