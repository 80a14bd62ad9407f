# What any subject in another process needs, whatever its language.
tablefuzz_library(process USES sandbox)
