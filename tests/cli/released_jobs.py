"""Turns a store's jobs into those of release 0.1, whose records end before the kind and the request."""

import ctypes
import struct

import lmdb

XXH3 = ctypes.CDLL("libxxhash.so.0").XXH3_64bits_withSeed
XXH3.argtypes = [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_uint64]
XXH3.restype = ctypes.c_uint64


def without_request(record):
    """The record ends with its kind, its analysis, the request's size and the request."""
    for start in range(8, len(record)):
        kind = record[start:].split(b"\0")[0]
        is_size = record[start - 8 : start] == struct.pack("<Q", len(record) - start)
        if is_size and kind in (b"compute", b"analyze", b"extract"):
            return record[: record.rindex(kind + b"\0", 0, start)]
    raise AssertionError("the record has no request")


def make_released(store):
    with lmdb.open(str(store), map_size=1 << 30) as environment, environment.begin(write=True) as txn:
        for key, value in [entry for entry in txn.cursor() if entry[0].startswith(b"J")]:
            record = without_request(value[8:])
            checksum = XXH3(record, len(record), XXH3(key, len(key), 0))
            txn.put(key, struct.pack("<Q", checksum) + record)
