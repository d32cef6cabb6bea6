// SPDX-License-Identifier: GPL-2.0
// The data, and how values read.  The page's scripts are joined in the order that html.c gives.
"use strict";

const layout = JSON.parse(document.getElementById("layout").textContent);
const profile = JSON.parse(document.getElementById("profile").textContent);
const main = document.querySelector("main");

// Names are hostile text.  They reach the page only as text nodes and attributes.
function element(tag, properties, ...children) {
	const node = Object.assign(document.createElement(tag), properties);

	node.append(...children);
	return node;
}

const div = (className, ...children) => element("div", { className }, ...children);
const hint = (...children) => element("p", { className: "hint" }, ...children);
const warning = text => element("p", { className: "warning" }, text);

function section(id, title, ...children) {
	return main.appendChild(element("section", { id }, element("h2", {}, title), ...children));
}

function onActivate(node, listener) {
	node.tabIndex = 0;
	node.addEventListener("click", listener);
	node.addEventListener("keydown", event => {
		if (event.key !== "Enter" && event.key !== " ")
			return;
		event.preventDefault();
		listener();
	});
}

// The pointer and the keyboard's focus show the same.
function onPoint(node, listener) {
	node.addEventListener("pointerenter", listener);
	node.addEventListener("focus", listener);
}

// Control characters, and marks that reorder text
const UNPRINTABLE = /[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g;
const TIME_UNITS = [[36e11, "h"], [6e10, "min"], [1e9, "s"], [1e6, "ms"], [1e3, "\u00b5s"]];

function printable(text) {
	return String(text).replace(UNPRINTABLE,
		c => (c < "\u0100" ? "\\x" : "\\u") +
		     c.charCodeAt(0).toString(16).padStart(c < "\u0100" ? 2 : 4, "0"));
}

function formatTime(ns) {
	if (ns === undefined)
		return "";
	for (const [size, unit] of TIME_UNITS) {
		if (ns >= size)
			return `${(ns / size).toFixed(2)} ${unit}`;
	}
	return `${Math.round(ns)} ns`;
}

function formatDate(ns) {
	const date = new Date(ns / 1e6);

	return ns && !isNaN(date) ? date.toISOString().replace("T", " ").replace("Z", " UTC") : "";
}

const sign = value => value > 0 ? "+" : value < 0 ? "\u2212" : "";
const formatCount = count => Math.round(count).toLocaleString("en-US");
const formatChange = ns => sign(Math.round(ns)) + formatTime(Math.abs(ns));
const formatPercent = (part, whole) => `${(whole ? 100 * part / whole : 0).toFixed(1)}%`;
const formatGrowth = (change, base) =>
	base ? sign(change) + formatPercent(Math.abs(change), base) : change ? "new" : "";
const changeClass = ns => ns > 0 ? "worse" : ns < 0 ? "better" : "";
const counted = (count, plural) =>
	`${formatCount(count)} ${count === 1 ? plural.slice(0, -1) : plural}`;
const percent = fraction => `${100 * fraction}%`;
const capitalized = text => text[0].toUpperCase() + text.slice(1);
const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
const largest = (items, value) => items.reduce((most, item) => Math.max(most, value(item)), 0);
const findNew = (map, key, make) => map.get(key) ?? map.set(key, make(key)).get(key);

// Gives compute(object), which runs only once for each object.
function cached(compute) {
	const cache = new WeakMap();

	return object => findNew(cache, object, compute);
}
