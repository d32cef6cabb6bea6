// SPDX-License-Identifier: GPL-2.0
// Flame graphs, outermost frame at the top.

const FRAME_HEIGHT = 18;
const NARROWEST_FRAME = 0.001;

// Threads of one name add up, unless the table tells them apart.
function keyFrames(key, values, stacks) {
	const value = values[key.member];

	if (key.type === "stack" && value.length)
		return value.map(functionOf).reverse();
	if (key.type === "code" && value)
		return stacks.some(stack => stack[0] === value) ? [] : [functionOf(value)];
	return [key.shortText(values, choice.ids && choice.group.includes(key))];
}

// The keys of a graph: with shares, those that split events.
function graphKeys(shares) {
	return layout.picture.map(name => keys.find(key => key.name === name))
		.filter(key => key.shares === shares || (shares && key.outer))
		.sort((a, b) => b.outer - a.outer);
}

// Gives a function from a row's key to its frames.
function pathMaker(drawn) {
	return cached(values => {
		const stacks = drawn.map(key => key.frames(values));

		if (values.label)
			return [values.label];
		return drawn.flatMap(key => keyFrames(key, values, stacks))
			.filter((frame, i, path) => frame[0] !== "(" || path[i - 1] !== frame);
	});
}

function buildTree(rows, pathOf) {
	const newNode = (name, parent) => ({ name, parent, own: 0, base: 0, children: new Map() });
	const root = newNode("all", null);

	for (const row of rows) {
		let node = root;

		for (const name of [null, ...pathOf(row.key)]) {
			if (name !== null)
				node = findNew(node.children, name, () => newNode(name, node));
			node.own += row.total_ns;
			node.base += row.base.total_ns;
		}
	}
	return root;
}

function frameColor(node, shares) {
	let hash = 0;

	if (profile.base) {
		const strength = Math.abs(node.own - node.base) / Math.max(node.own, node.base);
		const hue = node.own > node.base ? 4 : 140;

		return `hsl(${hue} ${65 * Math.sqrt(strength)}% ${88 - 16 * strength}%)`;
	}
	for (const c of node.name)
		hash = (hash * 31 + c.codePointAt(0)) % 1009;
	return `hsl(${(shares ? 180 : 14) + hash % 36} ${shares ? 60 : 88}% ${70 + hash % 9}%)`;
}

const ancestorsOf = node => node.parent ? [...ancestorsOf(node.parent), node.parent] : [];

// Draws one side of a tree: "own" or "base".
class FlameGraph {
	constructor(side, shares) {
		Object.assign(this, { side, shares, frames: new Map() });
		this.readout = element("p", { className: "readout" });
		this.chart = div(`flame ${side}`);
		this.chart.onkeydown = event => this.onKey(event);
	}

	// The zoom stays as far as the new tree has its frames.
	show(root) {
		const path = this.zoomed ? [...ancestorsOf(this.zoomed), this.zoomed].slice(1) : [];
		let node = this.root = root;

		for (const { name } of path) {
			if (!node.children.get(name)?.[this.side])
				break;
			node = node.children.get(name);
		}
		this.draw(node);
	}

	onKey(event) {
		if (event.key === "Escape")
			this.zoom(this.root, this.zoomed);
	}

	// Drawing replaces the frames, and with them the one that had the keyboard's focus.
	zoom(node, focused) {
		this.draw(node);
		(this.frames.get(focused) ?? this.frames.get(node))?.focus({ preventScroll: true });
	}

	describe(node) {
		const { own, base } = node;

		return `${printable(node.name)}: ` + (profile.base ?
			`${formatTime(base)} in the base, ${formatTime(own)} now, ` +
			formatChange(own - base) :
			`${formatTime(own)}, ${formatPercent(own, this.root.own)}`);
	}

	addFrame(node, depth, left, width, isOuter) {
		const { own, base } = node, name = printable(node.name), text = searched();
		const frame = div("frame", element("span", {}, name));

		Object.assign(frame, { role: "button", ariaLabel: this.describe(node) });
		// Down a stack that does not branch, the figure would only repeat.
		if (depth < 2 || own !== node.parent.own || base !== node.parent.base)
			frame.dataset.time = (profile.base ? formatChange : formatTime)(own - base);
		frame.classList.toggle("outer", isOuter);
		frame.classList.toggle("match", !!text && name.toLowerCase().includes(text));
		Object.assign(frame.style, {
			top: `${depth * FRAME_HEIGHT}px`, left: percent(left),
			width: percent(width), background: frameColor(node, this.shares),
		});
		onActivate(frame, () => this.zoom(node, node));
		onPoint(frame, () => this.readout.textContent = frame.ariaLabel);
		this.frames.set(node, this.chart.appendChild(frame));
	}

	// Returns the depth that it reaches.
	addTree(node, depth, left, widthOf) {
		const children = [...node.children.values()]
			.sort((a, b) => widthOf(b) - widthOf(a));
		let deepest = depth;

		this.addFrame(node, depth, left, widthOf(node), false);
		for (const child of children) {
			if (widthOf(child) < NARROWEST_FRAME)
				break;
			deepest = Math.max(deepest, this.addTree(child, depth + 1, left, widthOf));
			left += widthOf(child);
		}
		return deepest;
	}

	draw(zoomed) {
		const outer = ancestorsOf(zoomed), side = this.side;
		// Until the reader zooms, both sides of a diff have one scale.
		const full = zoomed.parent ? zoomed[side] : Math.max(zoomed.own, zoomed.base);
		let deepest = -1;

		this.zoomed = zoomed;
		this.frames.clear();
		this.chart.replaceChildren();
		this.readout.textContent = this.describe(zoomed);
		outer.forEach((node, depth) => this.addFrame(node, depth, 0, 1, true));
		if (zoomed[side])
			deepest = this.addTree(zoomed, outer.length, 0, node => node[side] / full);
		this.chart.style.height = `${(deepest + 1) * FRAME_HEIGHT}px`;
	}
}

function drawFlameGraph(id, title, shares) {
	const drawn = graphKeys(shares);
	const sides = profile.base ? [["base", "The base"], ["own", "This profile"]] : [["own"]];
	const graphs = sides.map(([side]) => new FlameGraph(side, shares));
	let pathOf;

	if (!drawn.some(key => key.shares === shares) ||
	    !(wholeProfile.total_ns + wholeProfile.base.total_ns))
		return;
	section(id, title,
		hint(`Width is ${shares ? layout.shares.width : `total ${layout.time}`}. ` +
		     (profile.base ? "Red has grown, green has shrunk. " : "") +
		     "Choose a frame to zoom in; Escape, or a frame above it, zooms out."),
		...graphs.map(({ chart, readout }, i) => element("div", {},
			sides[i][1] ? element("h3", {}, sides[i][1]) : "", chart, readout)));
	onChoice(changes => {
		if ("group" in changes || "ids" in changes)
			pathOf = pathMaker(drawn);
		else if (!narrows(changes))
			return;

		const root = buildTree(selection.rows, pathOf);

		graphs.forEach(graph => graph.show(root));
	});
}
