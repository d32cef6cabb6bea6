// SPDX-License-Identifier: GPL-2.0
// Flame graphs, outermost frame at the top.

const FRAME_HEIGHT = 18;
const NARROWEST_FRAME = 0.001;

const functionOf = code => code.replace(/\+0x[^+]*$/, "")
	.replace(/(.)\.(?:(?:isra|constprop|part|llvm|lto_priv)\.|cold).*/, "$1");

// A key that splits events is drawn without its id, so that the stacks of threads of one name add up.
function keyFrames(row, members, stacks) {
	const [first, ...rest] = members, value = row.key[first.name];

	if (first.type === "stack")
		return value.length ? value.map(functionOf).reverse() : ["(no stack)"];
	if (first.type === "code")
		return stacks.some(stack => stack[0] === value) ? [] : [functionOf(value)];
	if (first.type === "number")
		return [`${first.name} ${value}`];
	return [[value || `(no ${first.name})`, ...rest.filter(member => member.type === "number" && !member.shares)
		.map(member => row.key[member.name]).filter(id => id >= 0)].join("/")];
}

// Gives a function from a row to its frames: with shares, those of the keys that split events.
function pathMaker(shares) {
	const members = layout.members.filter(member =>
		member.shares === shares || (shares && member.outer));
	const keys = layout.picture.map(key => members.filter(member => member.key === key))
		.filter(group => group.length).sort((a, b) => a[0].shares - b[0].shares);
	const stackMembers = members.filter(member => member.type === "stack");

	if (!members.some(member => member.shares === shares))
		return null;
	return row => {
		const stacks = stackMembers.map(member => row.key[member.name]);

		return keys.flatMap(group => keyFrames(row, group, stacks))
			.filter((frame, i, path) => !frame.startsWith("(") || path[i - 1] !== frame);
	};
}

function buildTree(pathOf) {
	const newNode = (name, parent) => ({ name, parent, time: 0, change: 0, children: new Map() });
	const root = newNode("all", null);
	const add = (path, row) => {
		let node = root;

		for (const name of [null, ...path]) {
			if (name !== null && !node.children.has(name))
				node.children.set(name, newNode(name, node));
			node = name === null ? root : node.children.get(name);
			node.time += row.total_ns;
			node.change += row.change_ns || 0;
		}
	};

	for (const row of profile.rows)
		add(pathOf(row), row);
	if (omitted.total_ns)
		add(["(cut by -E)"], omitted);
	return root;
}

function frameColor(node, shares) {
	let hash = 0;

	if (profile.base) {
		const strength = Math.min(Math.abs(node.change) / (node.time || 1), 1);

		return `hsl(${node.change > 0 ? 4 : 140} ${65 * Math.sqrt(strength)}% ${88 - 16 * strength}%)`;
	}
	for (const c of node.name)
		hash = (hash * 31 + c.codePointAt(0)) % 1009;
	return `hsl(${(shares ? 180 : 14) + hash % 36} ${shares ? 60 : 88}% ${70 + hash % 9}%)`;
}

class FlameGraph {
	constructor(root, shares) {
		Object.assign(this, { root, shares, focus: root, query: "" });
		this.node = element("div", { className: "flame" });
		onSearch(query => this.draw(this.focus, query));
		this.draw(root, "");
	}

	addFrame(node, depth, left, width, outer) {
		const name = printable(node.name);
		const frame = element("div", {
			className: "frame",
			title: `${name}\n${formatTime(node.time)}, ${formatShare(node.time, this.root.time)}` +
			       (profile.base ? `, ${formatChange(node.change)}` : ""),
		}, name);

		frame.classList.toggle("outer", outer);
		frame.classList.toggle("match", !!this.query && name.toLowerCase().includes(this.query));
		Object.assign(frame.style, {
			top: `${depth * FRAME_HEIGHT}px`, left: `${100 * left}%`, width: `${100 * width}%`,
			background: frameColor(node, this.shares),
		});
		onActivate(frame, () => this.draw(node, this.query));
		this.node.append(frame);
	}

	// Returns the depth that it reaches.
	addTree(node, depth, left) {
		let deepest = depth;

		this.addFrame(node, depth, left, node.time / this.focus.time, false);
		for (const child of [...node.children.values()].sort((a, b) => b.time - a.time)) {
			if (child.time / this.focus.time < NARROWEST_FRAME)
				break;
			deepest = Math.max(deepest, this.addTree(child, depth + 1, left));
			left += child.time / this.focus.time;
		}
		return deepest;
	}

	draw(focus, query) {
		const outer = [];

		Object.assign(this, { focus, query });
		this.node.replaceChildren();
		for (let node = focus.parent; node; node = node.parent)
			outer.unshift(node);
		outer.forEach((node, depth) => this.addFrame(node, depth, 0, 1, true));
		this.node.style.height = `${(this.addTree(focus, outer.length, 0) + 1) * FRAME_HEIGHT}px`;
	}
}

function drawFlameGraph(id, title, shares) {
	const pathOf = pathMaker(shares);

	if (!pathOf || !totalTime)
		return;
	section(id, title,
		`Width is ${shares ? layout.shares.width : `total ${layout.time}`}. ` +
		(profile.base ? "Red has grown, green has shrunk. " : "") +
		"Click a frame to zoom in, and one above it to zoom out.",
		new FlameGraph(buildTree(pathOf), shares).node);
}
