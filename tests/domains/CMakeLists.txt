# The GPU-shaped domains and oracles.
warpfuzz_unit_tests(oracle_tests)
