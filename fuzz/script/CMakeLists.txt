tablefuzz_library(script)
