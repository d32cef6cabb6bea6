// SPDX-License-Identifier: GPL-2.0
// node kwait_page_driver.js DIRECTORY: works Chromium's mouse and keyboard, at 1280 pixels.
// Each line of the input is an action and its arguments, between tabs.  After each, this writes
// what kwait_page.js sees to DIRECTORY/seen.json, and answers "ok" or what went wrong.
"use strict";
const fs = require("fs"), readline = require("readline"), { spawn } = require("child_process");

const directory = process.argv[2];
const look = fs.readFileSync(`${__dirname}/kwait_page.js`, "utf8");
const KEY_CODES = { Tab: 9, Enter: 13, Escape: 27, End: 35, Home: 36 };
const SHIFT = 8;

// Chromium does not start as root with its sandbox.  Without the cache, Back loads the page again.
const chromium = spawn("chromium", [
	"--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage", "--no-first-run",
	"--disable-background-networking", "--disable-component-update", "--remote-debugging-pipe",
	"--disable-features=BackForwardCache", `--user-data-dir=${directory}/chromium`,
	"about:blank",
], { stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] });

// By a request's id, or by the name of an event
const waiting = new Map();
const next = name => new Promise(resolve => waiting.set(name, resolve));
let complaints = [], unread = "", lastId = 0, sessionId;

function receive(message) {
	const { method, params } = message;

	if (method === "Runtime.exceptionThrown")
		complaints.push(params.exceptionDetails.exception.description);
	if (method === "Log.entryAdded")
		complaints.push(params.entry.text);
	if (method === "Network.requestWillBeSent" && params.type !== "Document")
		complaints.push(`it loads ${params.request.url}`);
	waiting.get(message.id ?? method)?.(message);
}

async function send(method, params = {}) {
	chromium.stdio[3].write(JSON.stringify({ id: ++lastId, sessionId, method, params }) + "\0");

	const { result, error } = await next(lastId);

	if (error || result.exceptionDetails)
		throw new Error(error?.message ?? result.exceptionDetails.exception.description);
	return result;
}

const evaluate = async expression =>
	(await send("Runtime.evaluate", { expression, returnByValue: true })).result.value;
const loaded = step => Promise.all([next("Page.loadEventFired"), step]);
const mouse = (type, at) =>
	send("Input.dispatchMouseEvent", { type, button: "left", clickCount: 1, ...at });
const keyboard = (type, event) => send("Input.dispatchKeyEvent", { type, ...event });
const resize = height => send("Emulation.setDeviceMetricsOverride",
			      { width: 1280, height, deviceScaleFactor: 1, mobile: false });

// Runs in the page.  Gives the middle of the first such element, with this text if one is given.
function locate(selector, text) {
	const node = [...document.querySelectorAll(selector)]
		.find(other => !text || other.textContent === text);

	node.scrollIntoView({ block: "center" });

	const { x, y, width, height } = node.getBoundingClientRect();

	return { x: x + width / 2, y: y + height / 2 };
}

const find = (...what) => evaluate(`(${locate})(...${JSON.stringify(what)})`);

async function drag(from, to) {
	await mouse("mouseMoved", { ...from, button: "none" });
	await mouse("mousePressed", from);
	await mouse("mouseMoved", to);
	await mouse("mouseReleased", to);
}

const actions = {
	open: file => loaded(send("Page.navigate", { url: `file://${file}` })),
	back: () => loaded(evaluate("history.back()")),
	click: (selector, text) => find(selector, text).then(at => drag(at, at)),
	drag: async (from, to) => drag(await find(from), await find(to)),
	async search(text) {
		await evaluate("document.getElementById('search').focus()");
		await send("Input.insertText", { text });
	},
	// "Tab", "Shift+Home"
	async press(...names) {
		for (const name of names) {
			const key = name.replace("Shift+", "");
			const modifiers = key === name ? 0 : SHIFT;
			const event = { key, modifiers, windowsVirtualKeyCode: KEY_CODES[key] };

			await keyboard("keyDown", { text: key === "Enter" ? "\r" : "", ...event });
			await keyboard("keyUp", event);
		}
	},
	async screenshot(file) {
		await resize(await evaluate("document.documentElement.offsetHeight"));
		fs.writeFileSync(file, (await send("Page.captureScreenshot")).data, "base64");
		await resize(800);
	},
};

async function run() {
	const { targetId } = await send("Target.createTarget", { url: "about:blank" });

	({ sessionId } = await send("Target.attachToTarget", { targetId, flatten: true }));
	for (const domain of ["Page", "Runtime", "Log", "Network"])
		await send(`${domain}.enable`);
	await resize(800);
	for await (const line of readline.createInterface({ input: process.stdin })) {
		const [action, ...args] = line.split("\t");

		try {
			await actions[action](...args);
			fs.writeFileSync(`${directory}/seen.json`,
					 JSON.stringify(await evaluate(look)));
		} catch (error) {
			complaints.push(error.message);
		}
		console.log(complaints.join("; ").replaceAll("\n", " ") || "ok");
		complaints = [];
	}
	sessionId = undefined;
	send("Browser.close");
}

chromium.stdio[4].setEncoding("utf8").on("data", data => {
	const messages = (unread + data).split("\0");

	unread = messages.pop();
	messages.forEach(message => receive(JSON.parse(message)));
});
chromium.on("exit", () => process.exit());
run();
