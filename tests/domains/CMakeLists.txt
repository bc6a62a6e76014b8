# The GPU-shaped domains and oracles.
warpfuzz_unit_tests(oracle_tests warpfuzz_engine ${WARPFUZZ_RAPIDCHECK})

# These properties need no GPU header, so the plain C++ compiler builds them, as C++17.
add_executable(domain_properties properties/domains.cpp)
set_target_properties(domain_properties PROPERTIES CXX_STANDARD 17
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(domain_properties PRIVATE -O0)
target_link_libraries(domain_properties PRIVATE warpfuzz_main)
add_test(NAME domains.keep_their_promises
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_labels.sh $<TARGET_FILE:warpfuzz>
                 $<TARGET_FILE:domain_properties> ${CMAKE_CURRENT_SOURCE_DIR}/properties/domains.cpp)

warpfuzz_gpu_program(tensor_properties ARCH gfx90a SOURCES properties/tensors.hip)
add_test(NAME domains.tensors
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_tensors.sh $<TARGET_FILE:warpfuzz>
                 ${CMAKE_CURRENT_BINARY_DIR}/tensor_properties)
