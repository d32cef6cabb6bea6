// SPDX-License-Identifier: GPL-2.0
// The trees of --stuck, from their text.  That has a banner for each snapshot, and a paragraph for
// each tree, whose first line names the deadlock or the root blocker.

const MAX_HEADLINES = 12;

const isBanner = ([first]) => first.startsWith("===");
const isDeadlock = text => text.startsWith("DEADLOCK");
const headline = (tag, text) => element(tag, { className: isDeadlock(text) ? "worse" : "" }, text);

// A stack is folded to its first frames, so that the shape of the tree shows.
function treeOf([first, ...lines]) {
	const tree = div("tree", headline("h3", first));
	let frames = null;

	for (const line of lines) {
		const text = line.trimStart(), indent = line.length - text.length;
		const style = `margin-left: ${indent}ch`;

		if (indent < 4 || text.startsWith("`- ")) {
			tree.append(element("div", { className: "wait", style },
					    text.replace(/^`-/, "\u2514")));
			frames = null;
			continue;
		}
		if (!frames) {
			frames = [];
			tree.append(element("details", { style }, element("summary"),
					    div("stack")));
		}
		frames.push(text);
		tree.lastChild.firstChild.textContent = callChain(frames, 4);
		tree.lastChild.lastChild.append(`${text}\n`);
	}
	return tree;
}

// Merged traces, and a file of --trigger, may have several snapshots.
function stuckCards(waits, headlines, snapshots) {
	const last = waits.filter(wait => wait.origin === waits.at(-1).origin);
	const oldest = waits.reduce((a, b) => b.age_ns > a.age_ns ? b : a);

	return element("dl", { className: "cards" },
		card("Open waits", formatCount(last.length),
		     snapshots > 1 ? `in the last of ${snapshots} snapshots` : ""),
		card("Oldest", formatAge(oldest), printable(`${oldest.thread}/${oldest.tid}`)),
		card("Deadlocks", formatCount(headlines.filter(isDeadlock).length)));
}

function blockerList(headlines) {
	const texts = headlines.slice(0, MAX_HEADLINES);

	if (headlines.length > texts.length)
		texts.push(`and ${headlines.length - texts.length} more below`);
	return element("ul", { id: "blockers" }, ...texts.map(text => headline("li", text)));
}

function drawStuck() {
	if (!profile.stuck)
		return;

	const node = section("stuck", "Stuck");
	const paragraphs = layout.lists.trim().split(/\n\n+/).map(text => text.split("\n"));
	const trees = paragraphs.filter(lines => !isBanner(lines));
	const headlines = [...new Set(trees.map(([first]) => first))];
	const snapshots = paragraphs.length - trees.length;

	if (!profile.stuck.length) {
		node.append(element("p", {}, "No wait was open when the trace ended."));
		return;
	}
	node.append(blockerList(headlines), stuckCards(profile.stuck, headlines, snapshots));
	for (const lines of paragraphs) {
		if (!isBanner(lines))
			node.append(treeOf(lines));
		else if (snapshots > 1)
			node.append(hint(lines[0]));
	}
}
