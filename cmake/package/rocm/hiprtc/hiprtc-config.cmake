# Stands in for ROCm's hiprtc package. warpfuzz-cc links hiprtc with the rest of the runtime.
if(NOT TARGET hiprtc::hiprtc)
  add_library(hiprtc::hiprtc INTERFACE IMPORTED)
endif()
