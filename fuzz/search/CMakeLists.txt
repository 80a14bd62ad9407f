tablefuzz_library(search SOURCES *.cpp generate/*.cpp shrink/*.cpp USES script)
