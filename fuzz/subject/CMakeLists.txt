tablefuzz_library(subject USES script)
