// SPDX-License-Identifier: GPL-2.0
// Evaluated in an HTML report: gives what a person would see on it.
(() => {
	const all = (selector, root = document) => [...root.querySelectorAll(selector)];
	const texts = (selector, root) => all(selector, root).map(node => node.innerText);
	const box = node => node.getBoundingClientRect();
	const part = (node, size) => Math.round(100 * box(node)[size] / box(node.parentNode)[size]);
	const frames = selector => all(`${selector} .frame`).map(node =>
		({ name: node.textContent, time: node.dataset.time, width: part(node, "width") }));
	const headings = texts("#table th"), focused = document.activeElement;

	return {
		text: document.body.innerText,
		sections: all("section").map(node => node.id),
		cards: Object.fromEntries(all(".cards div").map(card =>
			texts("dt, dd", card).map(text => text.trim()))),
		warnings: texts(".warning"),
		blockers: texts("#blockers li"),
		waits: texts(".tree .wait"),
		search: all("#search")[0]?.value,
		found: texts("#found")[0],
		bars: all(".timeline button").map(bar => ({
			label: bar.ariaLabel, chosen: bar.ariaPressed === "true",
			height: part(bar.firstChild, "height"),
		})),
		axis: all(".axis span").map(label => ({
			text: label.innerText,
			middle: box(label).x + box(label).width / 2 - box(label.parentNode).x,
			of: box(label.parentNode).width,
		})),
		readouts: texts(".readout"),
		waiters: frames("#waiters .own"),
		base: frames("#waiters .base"),
		owners: frames("#owners .own"),
		marked: texts(".frame.match"),
		group: all("#group :checked").map(input => input.parentNode.innerText),
		sorted: all("th[aria-sort]").map(th => `${th.innerText} ${th.ariaSort}`),
		table: all("tr.row").map(line => Object.fromEntries(
			texts("td", line).map((text, i) => [headings[i], text]))),
		details: texts("tr.detail"),
		histogram: texts(".histogram .count").map(Number),
		focus: focused.id || focused.ariaLabel || focused.innerText,
		fits: document.documentElement.scrollWidth <= innerWidth &&
		      all("td").every(cell => cell.scrollWidth <= cell.clientWidth + 1),
		tooltips: all("[title]").length,
		injected: all("b:not(dd > b)").length,
	};
})();
