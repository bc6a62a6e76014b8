warpfuzz_unit_tests(driver_tests warpfuzz_driver)

foreach(script bad_input hip cuda)
  set(arch gfx90a)
  if(script STREQUAL cuda)
    set(arch sm_80)
  endif()
  warpfuzz_gpu_test(driver.${script} ARCH ${arch}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh ${PROJECT_BINARY_DIR}/bin/warpfuzz-cc)
endforeach()
