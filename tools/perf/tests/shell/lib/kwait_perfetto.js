// SPDX-License-Identifier: GPL-2.0
// node kwait_perfetto.js UI TRACE: load a trace into the trace processor of Perfetto's web UI, which
// is in the directory UI, and print its slices, its flows and its import errors as JSON.
"use strict";
const fs = require("fs"), path = require("path"), vm = require("vm");
const [ui, trace] = process.argv.slice(2);

// Numbers of trace_processor.proto
const STREAM_RPC = 1;
const RPC_REQUEST = 2, RPC_DATA = 101, RPC_QUERY = 103, RPC_APPENDED = 201, RPC_RESULT = 203;
const APPEND = 1, FINALIZE = 2, QUERY = 3;
const QUERY_SQL = 1, RESULT_ERROR = 2, RESULT_BATCH = 3, BATCH_STRINGS = 5;

// Times are from the trace's start, since a double cannot hold the wall clock in nanoseconds.
const SQL = `
	with drawn as (
		select slice.id, json_object('name', slice.name, 'ts', ts - trace_start(), 'ns', dur,
			'depth', depth, 'track', track.name, 'tid', tid, 'thread', thread.name,
			'key', (select json_group_object(substr(key, length('debug.') + 1), string_value)
				from args where arg_set_id = slice.arg_set_id and key glob 'debug.*')) as json
		from slice join track on track.id = track_id
		left join thread_track on thread_track.id = track_id left join thread using (utid))
	select json_object(
		'slices', (select json_group_array(json(json)) from drawn),
		'flows', (select json_group_array(json_object('from', json(a.json), 'to', json(b.json)))
			  from flow join drawn a on a.id = slice_out join drawn b on b.id = slice_in),
		'errors', (select json_group_object(name, value) from stats
			   where value and severity != 'info'))`;

const varint = n => n < 128 ? [n] : [n % 128 + 128, ...varint(Math.floor(n / 128))];
const number = (field, n) => Buffer.from([...varint(field * 8), ...varint(n)]);
const bytes = (field, ...parts) => Buffer.concat([
	Buffer.from([...varint(field * 8 + 2), ...varint(Buffer.concat(parts).length)]), ...parts]);

// The values of a field of variable length, in all of the messages
const values = (messages, field) => messages.flatMap(message => {
	const found = [];
	let at = 0;
	const next = () => message[at] < 128 ? message[at++] : message[at++] - 128 + 128 * next();

	while (at < message.length) {
		const tag = next(), length = next();

		if (tag == field * 8 + 2)
			found.push(message.subarray(at, at + length));
		if (tag % 8 == 2)
			at += length;
	}
	return found;
});

// The engine is a web worker, which answers each request before its handler returns.
const received = [], port = { postMessage: data => received.push(data) };

function call(method, ...args)
{
	port.onmessage({ data: bytes(STREAM_RPC, number(RPC_REQUEST, method), ...args) });
	return values([Buffer.concat(received.splice(0))], STREAM_RPC);
}

function succeeded(results)
{
	const error = Buffer.concat(values(results, RESULT_ERROR));

	if (error.length)
		throw new Error(error);
	return results;
}

Object.assign(globalThis, {
	self: globalThis,
	location: { href: "" },
	importScripts() {},
	XMLHttpRequest: class {
		open(method, name) { this.response = fs.readFileSync(path.join(ui, name)); }
		send() {}
	},
});
vm.runInThisContext(fs.readFileSync(path.join(ui, "engine_bundle.js"), "utf8"));
self.onmessage({ data: port });

// Node has nothing left to do once the engine is ready.
process.once("beforeExit", () => {
	succeeded(values(call(APPEND, bytes(RPC_DATA, fs.readFileSync(trace))), RPC_APPENDED));
	call(FINALIZE);

	const reply = call(QUERY, bytes(RPC_QUERY, bytes(QUERY_SQL, Buffer.from(SQL))));
	const batches = values(succeeded(values(reply, RPC_RESULT)), RESULT_BATCH);

	console.log(Buffer.concat(values(batches, BATCH_STRINGS)).toString().replace(/\0$/, ""));
});
