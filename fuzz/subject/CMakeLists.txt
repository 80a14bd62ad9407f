tablefuzz_library(subject SOURCES environment.cpp ledger.cpp source.cpp subject.cpp USES script)
