// SPDX-License-Identifier: GPL-2.0
// Added to an HTML report: uses it as a person would, and notes in the page what was seen.
(() => {
	const all = selector => [...document.querySelectorAll(selector)];
	const texts = selector => all(selector).map(node => node.textContent);
	const named = (selector, text) => all(selector).find(node => node.textContent === text);
	const column = title => texts(`#table tr.row td:nth-child(${texts("#table th").indexOf(title) + 1})`);
	const width = name => Math.round(parseFloat(named("#waiters .frame", name).style.width));
	const search = text => {
		document.getElementById("search").value = text;
		document.getElementById("search").dispatchEvent(new Event("input"));
	};
	const seen = {
		sections: all("section").map(node => node.id),
		summary: texts("#summary dd"),
		warnings: texts(".warning"),
		threads: column("thread"),
		changes: column("change"),
		owners: texts("#owners .frame"),
		timeline: all("#timeline .timeline span").map(bar => Math.round(parseFloat(
			bar.style.height.replace(/.*, /, "")))),
		widths: [width("vfs_write")],
	};

	named("#waiters .frame", "vfs_write").click();
	seen.widths.push(width("vfs_write"));
	seen.zoomed = texts("#waiters .frame");
	named("#waiters .frame", "all").click();
	seen.widths.push(width("vfs_write"));

	named("#table th button", "count").click();
	seen.counts = [column("count")];
	named("#table th button", "count").click();
	seen.counts.push(column("count"));

	search("SCRIPT><B");
	seen.found = column("thread");
	seen.marked = texts("#waiters .frame.match");
	all("#table tr.row")[0].click();
	seen.histogram = all("tr.detail .bars span").map(bar => Number(bar.title.split(": ")[1])).filter(Boolean);

	seen.injected = all("b").length;
	seen.fetched = performance.getEntriesByType("resource").length + all("[src], [href]").length;
	document.documentElement.setAttribute("data-seen", btoa(JSON.stringify(seen)
		.replace(/[^ -~]/g, c => "\\u" + c.charCodeAt(0).toString(16).padStart(4, "0"))));
})();
