// SPDX-License-Identifier: GPL-2.0
// What opens under a line of the table.

const MAX_VALUES = 5;

const block = (title, ...children) => element("div", {}, element("h3", {}, title), ...children);
const textBlock = (title, lines) => block(title, div("stack", lines.join("\n")));
const weightOf = group => profile.base ? Math.abs(changeOf(group)) : group.total_ns;
const formatWeight = group =>
	profile.base ? formatChange(changeOf(group)) : formatTime(group.total_ns);
const splitGroup = (group, identityOf) =>
	groupRows(group.rows, identityOf).sort((a, b) => weightOf(b) - weightOf(a));

function timesBlock(group) {
	const base = group.rows.length === 1 ? group.rows[0].base : {};
	const ofBase = ns => ns ? `  base ${formatTime(ns)}` : "";

	return textBlock("Times", [...timeFigures, maxFigure, ...partFigures]
		.filter(column => column.text(group))
		.map(({ title, text }) =>
			title.padEnd(10) + text(group).padStart(10) + ofBase(base[`${title}_ns`])));
}

function worstBlock(group) {
	const worst = group.rows.find(row => row.max_ns === group.max_ns)?.worst;

	return !worst ? "" : textBlock("The longest", [
		worst.thread && printable(`${worst.thread}/${worst.tid}`),
		worst.time_ns && `began ${formatDate(worst.time_ns)}`,
	].filter(Boolean));
}

function valuesBlock(group, key) {
	const groups = splitGroup(group, values => key.identity(values, choice.ids));
	const first = groups.slice(0, MAX_VALUES), rest = groups.slice(MAX_VALUES);
	const line = (part, text) => `${formatWeight(part).padStart(10)}  ${text}`;

	return textBlock(`By ${key.title}`, [
		...first.map(part => line(part, key.text(part.key, choice.ids))),
		...(rest.length ? [line(addRows(rest), `${formatCount(rest.length)} more`)] : []),
	]);
}

function stackBlock(group, key) {
	const groups = splitGroup(group, values => key.frames(values).join("\n"));
	const stack = key.frames(groups[0].key);
	let title = capitalized(key.name.replace("-", " "));

	if (groups.length > 1)
		title += `: the heaviest of ${groups.length}, ${formatWeight(groups[0])}`;
	return stack.length ? textBlock(title, stack.map(printable)) : "";
}

function detailsOf(group) {
	const hist = histogramOf(group);

	return element("div", {},
		...coarsestKeys.filter(key => key.type !== "stack" && !choice.group.includes(key))
			.map(key => valuesBlock(group, key)),
		hist.length ? block("Histogram", histogram(hist)) : "",
		choice.range ? "" : timesBlock(group), worstBlock(group),
		...keys.filter(key => key.type === "stack").map(key => stackBlock(group, key)));
}
