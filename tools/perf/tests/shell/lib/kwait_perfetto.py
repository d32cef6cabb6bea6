# SPDX-License-Identifier: GPL-2.0
"""Read a Perfetto trace, and print its slices and arrows as JSON.  Fails if one is incomplete."""
import io
import json
import sys


def varint(stream):
    value = shift = 0
    while (byte := stream.read(1)[0]) & 0x80:
        value |= (byte & 0x7f) << shift
        shift += 7
    return value | byte << shift


def fields(data):
    stream = io.BytesIO(data)
    while stream.tell() < len(data):
        number, wire = divmod(varint(stream), 8)
        if wire == 0:
            yield number, varint(stream)
        else:
            yield number, stream.read(8 if wire == 1 else varint(stream))


tracks, stacks, flows, slices, arrows = {}, {}, {}, [], []
for _, packet in fields(sys.stdin.buffer.read()):
    packet = dict(fields(packet))
    if 60 in packet:
        track = dict(fields(packet[60]))
        tracks[track[1]] = {"track": track.get(2, b"").decode(),
                            "tid": dict(fields(track.get(4, b""))).get(2)}
        continue
    event = dict(fields(packet[11]))
    track, stack = tracks[event[11]], stacks.setdefault(event[11], [])
    if event[9] == 1:
        stack.append((event[23].decode(), packet[8]))
    elif event[9] == 2:
        name, start = stack.pop()
        slices.append(track | {"name": name, "ns": packet[8] - start})
    if 47 in event:
        flows[event[47]] = track["track"]
    if 48 in event:
        arrows.append({"from": flows.pop(event[48])})

assert not flows and not any(stacks.values())
json.dump({"slices": slices, "arrows": arrows}, sys.stdout)
