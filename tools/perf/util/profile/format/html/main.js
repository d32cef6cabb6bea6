// SPDX-License-Identifier: GPL-2.0
// The order of the page.  What answers the question that the profile was made for comes first.

function drawRows() {
	drawSearch();
	drawSummary();
	if (profile.base)
		drawTable();
	drawTimeline();
	drawFlameGraph("waiters", layout.graph, false);
	drawFlameGraph("owners", layout.shares.title, true);
	if (!profile.base)
		drawTable();
	readAddress();
	addEventListener("hashchange", readAddress);
}

drawOrigin();
drawWarnings();
drawStuck();
drawCauses();
if (allRows.length)
	drawRows();
else if (!profile.stuck?.length)
	drawEmpty();
drawPendingItems();
