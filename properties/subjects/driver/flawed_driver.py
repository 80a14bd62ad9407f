"""A driver of the core protocol, with the flaws that its arguments name."""
import os
import signal
import subprocess
import sys
import time

flaws = set(sys.argv[1:])
table: dict[int, int] = {}


def misbehave() -> None:
    if "dies" in flaws:
        os.kill(os.getpid(), signal.SIGSEGV)
    if "raises" in flaws:
        raise KeyError(5)
    if "sleeps" in flaws:
        time.sleep(600)
    if "chatters" in flaws:
        print("erasing")
    if "counts-aloud" in flaws:
        print(0)
    if "logs" in flaws:
        print("erasing", file=sys.stderr)
    while "endless" in flaws:
        sys.stdout.write("1 " * 50000)


def store(key: int, value: int) -> str:
    if "full" in flaws and len(table) == 6 and key not in table:
        return "error no room"
    if "panics" in flaws and key in (3, 4):
        return f"error panicked at src/table.rs:{10 * key}: key {key}"
    if "cache" in flaws:
        table.pop(key, None)
        if len(table) == 4:
            del table[max(table) if "any" in flaws else next(iter(table))]
    table[key] = value
    return "ok"


def answer(call: str, *given: int) -> object:
    if call == "new":
        table.clear()
        return "ok"
    if call == "set":
        return store(*given)
    if call == "get":
        if "cache" in flaws and given[0] in table:
            table[given[0]] = table.pop(given[0])
        return table.get(given[0], "absent")
    if call == "erase":
        if given[0] == 5:
            misbehave()
        if "drops" in flaws and len(table) == 9 and given[0] in table:
            del table[next(key for key in table if key != given[0])]
        return int(table.pop(given[0], None) is not None)
    if call == "size":
        return len(table)
    return " ".join(f"{key} {value}" for key, value in table.items())


if "forks" in flaws:
    child = subprocess.Popen(["sleep", "600"], start_new_session=True)
    with open("pids", "a", encoding="ascii") as pids:
        pids.write(f"{os.getpid()} {child.pid} ")
end = " \r\n" if "crlf" in flaws else "\n"
calls = "set get" if "bare" in flaws else "set get erase size walk"
size = "max_size=4" if "cache" in flaws else ""
print("tablefuzz-driver 1", calls, size, end=end, flush=True)
rest = b""
# It holds answers back while calls are waiting, so it loses some if it dies.
while piece := os.read(0, 1 << 16):
    *lines, rest = (rest + piece).split(b"\n")
    for line in lines:
        call, *words = line.decode().split()
        print(answer(call, *map(int, words)), end=end)
    sys.stdout.flush()
