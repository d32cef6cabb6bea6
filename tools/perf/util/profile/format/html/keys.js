// SPDX-License-Identifier: GPL-2.0
// The profile's keys, and how their values read.  A row that stands for many has only key.label.

const functionOf = code => code.replace(/\+0x[^+]*$/, "")
	.replace(/(.)\.(?:(?:isra|constprop|part|llvm|lto_priv)\.|cold).*/, "$1");
const callChain = (stack, depth) => stack.slice(0, depth).map(functionOf).join(" \u2190 ") +
	(stack.length > depth ? " \u2026" : "");

class Key {
	constructor(name) {
		const [first, ...rest] = layout.members.filter(member => member.key === name);

		Object.assign(this, first, {
			name,
			member: first.name,
			title: name.replace(/-stack$/, " at").replace("ustack", "user stack")
				.replace("-", " "),
			// "owner at" is one frame of the stack.
			isCaller: name.endsWith("-stack"),
			wrappers: new RegExp(first.wrappers),
			id: rest.find(member => member.type === "number")?.name,
			extras: rest.filter(member => member.type !== "number"),
		});
	}

	stackText(stack) {
		const isWrapper = frame => this.wrappers.test(functionOf(frame));

		if (this.isCaller)
			return stack.find(frame => !isWrapper(frame)) ?? stack[0];
		return callChain(stack, 3);
	}

	// "make/712", "cpu 3": one frame of a flame graph.
	shortText(key, ids) {
		const value = key[this.member];

		if (value === -1 || value === "0x0" || value.length === 0)
			return `(no ${this.type === "stack" ? "stack" : this.title})`;
		if (this.type === "stack")
			return this.stackText(value);
		if (this.type === "number")
			return `${this.name} ${value}`;
		return ids && key[this.id] >= 0 ? `${value}/${key[this.id]}` : value;
	}

	text(key, ids) {
		if (key.label)
			return key.label;

		const extras = this.extras.map(({ name }) => key[name]).filter(Boolean).join(", ");

		return printable(this.shortText(key, ids) + (extras && ` (${extras})`));
	}

	frames(key) {
		return this.type === "stack" ? key[this.member] ?? [key.label] : [];
	}

	// Equal for rows that belong in one group.
	identity(key, ids) {
		const isStack = this.type === "stack" && !this.isCaller;

		return isStack ? this.frames(key).join("\n") : this.text(key, ids);
	}
}

const keys = [...new Set(layout.members.map(member => member.key))].map(name => new Key(name));

for (const key of keys)
	key.variety = new Set(profile.rows.map(row => key.identity(row.key, true))).size;

// What the events are of, such as the lock, and then the keys with the fewest values.
const coarsestKeys = [...keys].sort((a, b) =>
	(b.name === layout.subject) - (a.name === layout.subject) ||
	(a.variety < 2) - (b.variety < 2) || a.shares - b.shares ||
	(a.type === "stack") - (b.type === "stack") || a.variety - b.variety);

// The table starts by one key; by two if some events, such as waits for a CPU, have no subject.
const firstKeys = coarsestKeys.filter((key, i) => !i ||
	(key.name === layout.kind && profile.rows.some(row => row.key[layout.subject] === "")));

// All that the table and the graphs can show of a row's key, in lower case.
const searchText = cached(values => keys.flatMap(key =>
	[key.text(values, true), ...key.frames(values).map(printable)]).join("\n").toLowerCase());
