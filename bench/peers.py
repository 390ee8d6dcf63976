"""How the other tools are called. Each recorder ends in the option that names its output."""

HEAPTRACK = ["heaptrack", "-o"]
PERF = ["perf", "record", "-e", "cpu-clock", "-F", "250", "--call-graph", "dwarf", "-o"]
UFTRACE = ["uftrace", "record", "--no-libcall", "--no-event", "-d"]
PPROF = ["go", "tool", "pprof", "-symbolize=none"]
