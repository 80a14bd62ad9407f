tablefuzz_library(subject SOURCES environment.cpp ledger.cpp pages.cpp reservations.cpp source.cpp subject.cpp USES script)
