"""Timing that holds up on a busy machine."""

import gc
import time
import tracemalloc


def best_times(*works, seconds=1.0):
    """The least time of each function. They take turns, so that a slow spell hits them all."""
    repeats = [max(1, int(0.002 / _time(work, 1))) for work in works]
    best, deadline, rounds = [float("inf")] * len(works), time.perf_counter() + seconds, 0
    while rounds < 3 or time.perf_counter() < deadline:
        best = [min(least, _time(work, count)) for least, work, count in zip(best, works, repeats, strict=True)]
        rounds += 1
    return best


def _time(work, count):
    start = time.perf_counter()
    for _ in range(count):
        work()
    return (time.perf_counter() - start) / count


def peak_memory(work):
    # This empties Python's free lists, which would hide much of a small input's memory.
    gc.collect()
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def duration(seconds):
    return f"{seconds * 1e6:.0f} µs" if seconds < 1e-3 else f"{seconds * 1e3:.1f} ms"


def table(title, header, rows):
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
