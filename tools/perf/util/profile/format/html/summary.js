// SPDX-License-Identifier: GPL-2.0
// The head of the page: where the profile is from, its totals and its warnings.

const quoted = arg => /^[\w@%+=:,./-]+$/.test(arg) ? arg : `'${arg.replaceAll("'", "'\\''")}'`;
const commandOf = ({ command }) =>
	command ? element("code", {}, printable(["perf", ...command].map(quoted).join(" "))) : "";

function describeOrigin(title, origin) {
	const facts = [
		origin.host, origin.kernel && `kernel ${origin.kernel}`,
		formatDate(origin.start_ns), `for ${formatTime(origin.duration_ns)}`,
		origin.cpus && counted(origin.cpus, "CPUs"),
		origin.source && `from ${origin.source}`,
	].filter(Boolean);

	return element("p", {}, title + printable(facts.join(" \u00b7 ")), commandOf(origin));
}

function drawOrigin() {
	document.title = [layout.command, printable(profile.host)].filter(Boolean).join(" on ");
	document.getElementById("title").textContent = layout.command;
	document.getElementById("origin").append(
		describeOrigin("", profile),
		profile.base ? describeOrigin("Base: ", profile.base) : "");
}

function card(title, value, note = "", className = "") {
	return element("div", {}, element("dt", {}, title), element("dd", { className },
		element("b", {}, value), " ", element("small", {}, note)));
}

function summaryCards(total) {
	const of = text => searched() || choice.range ? `of ${text}` : "";
	const change = changeOf(total), cards = [];

	if (profile.base) {
		cards.push(card("Change", formatChange(change),
				formatGrowth(change, total.base.total_ns), changeClass(change)),
			   card(`Base ${layout.time}`, formatTime(total.base.total_ns)));
	}
	// In a hang, events may be pending and none have ended.
	if (wholeProfile.count || wholeProfile.total_ns || profile.base) {
		cards.push(card(`Total ${layout.time}`, formatTime(total.total_ns),
				of(formatTime(wholeProfile.total_ns))),
			   card(capitalized(layout.events) + (choice.range ? " that ended" : ""),
				formatCount(total.count), of(formatCount(wholeProfile.count))),
			   card(wholeProfile.shares ? "Longest share" : "Longest",
				formatTime(total.max_ns)));
	}
	if (total.pending) {
		cards.push(card("Pending at the end", formatCount(total.pending),
				total.age_ns ? `for up to ${formatTime(total.age_ns)}` : ""));
	}
	return cards;
}

// Scaling can give the change another sign than the raw totals have, so both are stated.
function describeScale() {
	const base = layout.base.total_ns, change = wholeProfile.total_ns - base;

	if (baseScale === 1)
		return "The totals are compared as they are, without scaling.";
	return "Rates are compared: the base's counts and totals are scaled by " +
	       `${baseScale.toPrecision(3)}, to this profile's duration. For a fixed job, use ` +
	       "--no-scale: without scaling, the whole profile's change is " +
	       `${formatChange(change)} (${formatGrowth(change, base)}).`;
}

function drawSummary() {
	const cards = element("dl", { id: "summary", className: "cards" });

	main.append(cards, profile.base ? hint(describeScale()) : "");
	onChoice(() => cards.replaceChildren(...summaryCards(selection.total)));
}

function drawEmpty() {
	main.append(element("p", { id: "empty" },
		`No ${layout.events} were recorded in ${formatTime(profile.duration_ns)}` +
		(profile.command ? " by:" : "."), commandOf(profile)));
}

function warningsOf(origin) {
	const { total, ...losses } = origin.lost;

	return [
		...Object.entries(losses).map(([reason, count]) =>
			count && `${counted(count, "events")} could not be timed (${reason}).`),
		origin.sample_period && `Only 1 in ${origin.sample_period} ${layout.events} was ` +
			"timed; counts and totals are estimates.",
		origin.omitted && `-E has cut ${counted(origin.omitted.rows, "rows")}, ` +
			`with ${formatTime(origin.omitted.total_ns)}.`,
		...(origin.notes ?? []),
	].filter(Boolean);
}

function drawWarnings() {
	const ofBase = profile.base ? warningsOf(profile.base) : [];

	for (const text of [...warningsOf(profile), ...ofBase.map(own => `In the base: ${own}`)])
		main.append(warning(printable(text)));
}
