// SPDX-License-Identifier: GPL-2.0
// The data, and how values read.  The page's scripts are joined in the order that html.c gives.
"use strict";

const layout = JSON.parse(document.getElementById("layout").textContent);
const profile = JSON.parse(document.getElementById("profile").textContent);
const omitted = profile.omitted || { rows: 0, count: 0, total_ns: 0, max_ns: 0, pending: 0 };

// Names are hostile text.  They reach the page only through here, as text nodes.
function element(tag, properties, ...children) {
	const node = Object.assign(document.createElement(tag), properties);

	node.append(...children);
	return node;
}

function printable(text) {
	return String(text).replace(/[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g,
		c => (c < "\u0100" ? "\\x" : "\\u") +
		     c.charCodeAt(0).toString(16).padStart(c < "\u0100" ? 2 : 4, "0"));
}

function formatTime(ns) {
	if (ns === undefined)
		return "";
	for (const [size, unit] of [[36e11, "h"], [6e10, "min"], [1e9, "s"], [1e6, "ms"], [1e3, "\u00b5s"]]) {
		if (ns >= size)
			return `${(ns / size).toFixed(2)} ${unit}`;
	}
	return `${Math.round(ns)} ns`;
}

const formatCount = count => Math.round(count).toLocaleString("en-US");
const formatChange = ns => (ns > 0 ? "+" : ns < 0 ? "\u2212" : "") + formatTime(Math.abs(ns));
const formatShare = (part, whole) => `${(whole ? 100 * part / whole : 0).toFixed(1)}%`;
const changeClass = ns => ns > 0 ? "worse" : ns < 0 ? "better" : "";
const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
const largest = (items, value) => items.reduce((most, item) => Math.max(most, value(item)), 0);

function formatDate(ns) {
	const date = new Date(ns / 1e6);

	return ns && !isNaN(date) ? date.toISOString().replace("T", " ").replace("Z", " UTC") : "";
}

const totalTime = sum(profile.rows, row => row.total_ns) + omitted.total_ns;
// --diff compares rates: the base counts as if it had lasted as long as this profile.
const baseScale = profile.base?.scale ?? 1;

function section(id, title, hint, ...children) {
	const node = element("section", { id }, element("h2", {}, title),
			     element("p", { className: "hint" }, hint), ...children);

	document.getElementById("sections").append(node);
	return node;
}

// Calls listener(text) with what is searched for, in lower case.
function onSearch(listener) {
	const input = document.getElementById("search");

	input.addEventListener("input", () => listener(input.value.trim().toLowerCase()));
}

function onActivate(node, listener) {
	node.tabIndex = 0;
	node.addEventListener("click", listener);
	node.addEventListener("keydown", event => event.key === "Enter" && listener());
}
