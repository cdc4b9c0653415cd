"""Writes a small pprof protobuf, with what neither Go 1.19 nor its pprof writes.

Arguments of the form NAME=VALUE replace the settings below.
"""
import sys

settings = {"path": "/gone/app", "build_id": "00ff", "address": "16", "leaf": "1", "value": "30"}
settings.update(argument.split("=") for argument in sys.argv[1:])
strings = [""]


def varint(number: int) -> bytes:
    number %= 1 << 64
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number: int, value: int | str | bytes) -> bytes:
    if isinstance(value, str):
        strings.append(value)
        value = len(strings) - 1
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def message(number: int, *fields: tuple[int, int | str | bytes]) -> bytes:
    return field(number, b"".join(field(*each) for each in fields))


def location(key: int, mapping: int, *lines: tuple[int, int]) -> bytes:
    encoded = [(4, field(1, function) + field(2, line)) for function, line in lines]
    return message(4, (1, key), (2, mapping), (3, int(settings["address"])), *encoded)


parts = [
    message(1, (1, "cpu"), (2, "nanoseconds")),
    message(1, (1, "wall"), (2, "nanoseconds")),
    field(14, "cpu"),
    message(11, (1, "cpu")),
    field(12, 10),
    # One stack is packed and recursive, and the others are not packed.
    message(2, (1, bytes([int(settings["leaf"]), 2, 2, 2, 3])), (2, int(settings["value"])), (2, 1)),
    message(2, (1, 3), (2, 20), (2, 2)),
    message(2, (1, 4), (1, 3), (2, 10), (2, 4)),
    location(1, 7, (1, 12), (2, 23)),
    location(2, 7, (2, 25)),
    location(3, 7, (3, 31)),
    location(4, 9, (4, 1)),
    message(3, (1, 7), (5, settings["path"]), (6, settings["build_id"])),
    message(3, (1, 9), (5, "[kernel.kallsyms]")),
    message(5, (1, 1), (2, "peek"), (3, "_Z4peekv"), (5, 10)),
    message(5, (1, 2), (2, "parse"), (5, 20)),
    message(5, (1, 3), (2, "main"), (5, 30)),
    message(5, (1, 4), (2, "schedule")),
    # Fields of a later release, of both fixed widths.
    varint(99 << 3 | 1) + bytes(8) + varint(99 << 3 | 5) + bytes(4),
]
sys.stdout.buffer.write(b"".join(parts + [field(6, text.encode()) for text in strings]))
