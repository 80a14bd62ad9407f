# project_file.cpp needs toml++, so the programs that read tablefuzz.toml compile it themselves.
tablefuzz_library(options SOURCES option_info.cpp USES check)
tablefuzz_unoptimised(tablefuzz_options)
