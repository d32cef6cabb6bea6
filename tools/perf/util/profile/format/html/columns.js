// SPDX-License-Identifier: GPL-2.0
// The columns that the table can have, and which of them it has now.

// More keys than this share one column, so that the table fits the window.
const MAX_KEY_COLUMNS = 3;

// value(group) is what the column sorts by; text(group) is what it shows.
const figure = (title, value, format = formatTime) =>
	({ title, value, text: group => format(value(group)), numeric: true });
const countFigure = name => figure(name, group => group[name], formatCount);
const percentile = (title, permille) => figure(title, group => quantile(group, permille));

// A range has none of these: the timeline keeps only counts, totals and the longest event.
const timeFigures = [
	figure("min", group => group.min_ns), figure("avg", average),
	percentile("p50", 500), percentile("p90", 900), percentile("p99", 990),
	percentile("p999", 999),
];
const partFigures = parts.map(part => figure(part.title, group => group[part.name]));
const maxFigure = figure("max", group => isTimed(group) ? group.max_ns : undefined);

const changeFigures = [
	{
		...figure("change", group => Math.abs(changeOf(group))),
		text: group => formatChange(changeOf(group)),
	},
	{
		...figure("change %", group => changeOf(group) / group.base.total_ns),
		text: group => formatGrowth(changeOf(group), group.base.total_ns),
	},
].map(column => ({ ...column, className: group => changeClass(changeOf(group)) }));

function keyColumns() {
	const chosen = [...choice.group].sort((a, b) => a.place - b.place);
	const column = (title, value, text = value) => ({ title, value, text });
	const textOf = (key, group) => key.text(group.key, choice.ids);
	const labelled = (key, group) =>
		element("span", {}, element("small", {}, `${key.title} `), textOf(key, group));

	if (chosen.length <= MAX_KEY_COLUMNS)
		return chosen.map(key => column(key.title, group => textOf(key, group)));
	return [column("keys", group => chosen.map(key => textOf(key, group)).join(" "),
		       group => div("keys", ...chosen.map(key => labelled(key, group))))];
}

function figureColumns() {
	const { total, unsearched } = selection;
	const shownParts = parts.filter(part => !part.detail && wholeProfile[part.name]);
	const usual = ["avg", "p50", "p99", ...shownParts.map(part => part.title)];
	const titles = [...(profile.base ? [] : usual), layout.sort, choice.sort];
	const optional = columns =>
		choice.range ? [] : columns.filter(column => titles.includes(column.title));
	const wanted = (title, value) => value || layout.sort === title;

	return [
		...(profile.base ? changeFigures : []),
		profile.base && figure("base total", group => group.base.total_ns),
		figure("total", group => group.total_ns),
		profile.base ? figure("base count", group => group.base.count, formatCount) :
			figure("%", group => group.total_ns,
			       ns => formatPercent(ns, unsearched.total_ns)),
		countFigure("count"),
		wanted("shares", total.shares) && countFigure("shares"),
		...optional(timeFigures),
		profile.base && figure("base max", group => group.base.max_ns || undefined),
		maxFigure,
		...optional(partFigures),
		wanted("pending", total.pending) && countFigure("pending"),
		wanted("age", total.age_ns) && figure("age", group => group.age_ns || undefined),
	].filter(Boolean);
}
