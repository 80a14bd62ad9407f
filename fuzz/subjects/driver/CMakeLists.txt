tablefuzz_library(driver USES process search)
