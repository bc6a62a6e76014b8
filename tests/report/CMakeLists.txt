warpfuzz_unit_tests(report_tests warpfuzz_gpu)
# These tests look at their own stack.
target_compile_options(report_tests PRIVATE -gline-tables-only -fdebug-info-for-profiling)
