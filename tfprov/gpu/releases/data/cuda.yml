# CUDA's toolkits and cuDNN's releases for Linux x86_64, oldest first. The fields are described in
# tables.py, and the sources in docs/versions.md.
#
# glibc 2.41 declares sinpi and cospi, and 2.42 rsqrt, as noexcept. CUDA agrees from 13.0 and 13.2.

toolkits:
  - {version: "8.0", driver_min: "367.48", gcc_max: "5", clang_max: "3.9", gpu_min: "2.0", gpu_max: "6.2", glibc_max: "2.40"}
  - {version: "9.0", driver_min: "384.81", gcc_max: "6", clang_max: "3.9", gpu_min: "3.0", gpu_max: "7.2", glibc_max: "2.40"}
  - {version: "9.1", driver_min: "390.46", gcc_max: "6", clang_max: "4.0", gpu_min: "3.0", gpu_max: "7.2", glibc_max: "2.40"}
  - {version: "9.2", driver_min: "396.26", gcc_max: "7", clang_max: "5.0", gpu_min: "3.0", gpu_max: "7.2", glibc_max: "2.40"}
  - {version: "10.0", driver_min: "410.48", gcc_max: "7", clang_max: "6.0", gpu_min: "3.0", gpu_max: "7.5", glibc_max: "2.40"}
  - {version: "10.1", driver_min: "418.39", gcc_max: "8", clang_max: "8.0", gpu_min: "3.0", gpu_max: "7.5", glibc_max: "2.40"}
  - {version: "10.2", driver_min: "440.33", gcc_max: "8", clang_max: "8", gpu_min: "3.0", gpu_max: "7.5", glibc_max: "2.40"}
  - {version: "11.0", driver_min: "450.51.05", gcc_max: "9", clang_max: "9", gpu_min: "3.5", gpu_max: "8.0", glibc_max: "2.40"}
  - {version: "11.1", driver_min: "455.23", driver_floor: "450.80.02", gcc_max: "10", gcc_best: "9", clang_max: "10", gpu_min: "3.5", gpu_max: "8.6", glibc_max: "2.40"}
  - {version: "11.2", driver_min: "460.27.03", driver_floor: "450.80.02", gcc_max: "10", gcc_best: "9", clang_max: "11", gpu_min: "3.5", gpu_max: "8.6", glibc_max: "2.40"}
  - {version: "11.3", driver_min: "465.19.01", driver_floor: "450.80.02", gcc_max: "10", gcc_best: "9", clang_max: "11", gpu_min: "3.5", gpu_max: "8.6", glibc_max: "2.40"}
  - {version: "11.4", driver_min: "470.42.01", driver_floor: "450.80.02", gcc_max: "11", gcc_best: "10", clang_max: "12", gpu_min: "3.5", gpu_max: "8.7", glibc_max: "2.40"}
  - {version: "11.5", driver_min: "495.29.05", driver_floor: "450.80.02", gcc_max: "11", gcc_best: "10", clang_max: "12", gpu_min: "3.5", gpu_max: "8.7", glibc_max: "2.40"}
  - {version: "11.6", driver_min: "510.39.01", driver_floor: "450.80.02", gcc_max: "11", clang_max: "13", gpu_min: "3.5", gpu_max: "8.7", glibc_max: "2.40"}
  - {version: "11.7", driver_min: "515.43.04", driver_floor: "450.80.02", gcc_max: "11", clang_max: "13", gpu_min: "3.5", gpu_max: "8.7", glibc_max: "2.40"}
  - {version: "11.8", driver_min: "520.61.05", driver_floor: "450.80.02", gcc_max: "11", clang_max: "14", gpu_min: "3.5", gpu_max: "9.0", glibc_max: "2.40"}
  - {version: "12.0", driver_min: "525.60.13", driver_floor: "525.60.13", gcc_max: "12", clang_max: "14", gpu_min: "5.0", gpu_max: "9.0", glibc_max: "2.40"}
  - {version: "12.1", driver_min: "530.30.02", driver_floor: "525.60.13", gcc_max: "12", clang_max: "15", gpu_min: "5.0", gpu_max: "9.0", glibc_max: "2.40"}
  - {version: "12.2", driver_min: "535.54.03", driver_floor: "525.60.13", gcc_max: "12", clang_max: "16", gpu_min: "5.0", gpu_max: "9.0", glibc_max: "2.40"}
  - {version: "12.3", driver_min: "545.23.06", driver_floor: "525.60.13", gcc_max: "12", clang_max: "16", gpu_min: "5.0", gpu_max: "9.0", glibc_max: "2.40"}
  - {version: "12.4", driver_min: "550.54.14", driver_floor: "525.60.13", gcc_max: "13", clang_max: "17", gpu_min: "5.0", gpu_max: "9.0", glibc_max: "2.40"}
  - {version: "12.5", driver_min: "555.42.02", driver_floor: "525.60.13", gcc_max: "13", clang_max: "17", gpu_min: "5.0", gpu_max: "9.0", glibc_max: "2.40"}
  - {version: "12.6", driver_min: "560.28.03", driver_floor: "525.60.13", gcc_max: "13", clang_max: "18", gpu_min: "5.0", gpu_max: "9.0", glibc_max: "2.40"}
  - {version: "12.8", driver_min: "570.26", driver_floor: "525.60.13", gcc_max: "14", clang_max: "19", gpu_min: "5.0", gpu_max: "12.0", glibc_min: "2.27", glibc_max: "2.40"}
  - {version: "12.9", driver_min: "575.51.03", driver_floor: "525.60.13", gcc_max: "14", clang_max: "19", gpu_min: "5.0", gpu_max: "12.1", glibc_min: "2.27", glibc_max: "2.40"}
  - {version: "13.0", driver_min: "580.65.06", driver_floor: "580.65.06", gcc_max: "15", clang_max: "20", gpu_min: "7.5", gpu_max: "12.1", glibc_min: "2.27", glibc_max: "2.41"}
  - {version: "13.1", driver_min: "590.44.01", driver_floor: "580.65.06", gcc_max: "15", clang_max: "21", gpu_min: "7.5", gpu_max: "12.1", glibc_min: "2.27", glibc_max: "2.41"}
  - {version: "13.2", driver_min: "595.45.04", driver_floor: "580.65.06", gcc_max: "15", clang_max: "21", gpu_min: "7.5", gpu_max: "12.1", glibc_min: "2.27"}
  - {version: "13.3", driver_min: "610.43.02", driver_floor: "580.65.06", gcc_max: "15", clang_max: "21", gpu_min: "7.5", gpu_max: "12.1", glibc_min: "2.27"}
  - {version: "13.4", driver_min: "615", driver_floor: "580.65.06", gcc_max: "16", clang_max: "21", gpu_min: "7.5", gpu_max: "12.1", glibc_min: "2.27"}
  - {version: "13.5", driver_min: "620", driver_floor: "580.65.06", gcc_max: "16", clang_max: "21", gpu_min: "7.5", gpu_max: "12.1", glibc_min: "2.27"}

# Updates whose limits differ from their toolkit's.
updates:
  "8.0.27": {driver_min: "361.62", gcc_max: "5.3"}  # the release candidate
  "8.0.27.1": {driver_min: "361.62"}  # with its patch
  "9.2.148": {driver_min: "396.37"}
  "10.1.105": {clang_max: "7.0"}
  "11.4.0": {gcc_max: "10", clang_max: "11"}

# An entry holds up to the next one. `offer` is its release to install when nothing asks for another.
cudnn:
  - {version: "5.0", offer: "5.1", cuda_min: "8.0", cuda_max: "8.0", gpu_min: "3.0", gpu_max: "6.2"}
  - {version: "6.0", offer: "6.0", cuda_min: "8.0", cuda_max: "8.0", gpu_min: "3.0", gpu_max: "6.2"}
  - {version: "7.0", offer: "7.0", cuda_min: "8.0", cuda_max: "9.1", gpu_min: "3.0", gpu_max: "7.2"}
  - {version: "7.1", offer: "7.1", cuda_min: "8.0", cuda_max: "9.2", gpu_min: "3.0", gpu_max: "7.2"}
  - {version: "7.3", offer: "7.5", cuda_min: "9.0", cuda_max: "10.1", gpu_min: "3.0", gpu_max: "7.5"}
  - {version: "7.6", offer: "7.6", cuda_min: "9.0", cuda_max: "10.2", gpu_min: "3.0", gpu_max: "7.5"}
  - {version: "8.0", offer: "8.0", cuda_min: "10.1", cuda_max: "11", gpu_min: "3.5", gpu_max: "8.6"}
  - {version: "8.1", offer: "8.1", cuda_min: "10.2", cuda_max: "11", gpu_min: "3.5", gpu_max: "8.6"}
  - {version: "8.6", offer: "8.6", cuda_min: "10.2", cuda_max: "11", gpu_min: "3.5", gpu_max: "9.0"}
  - {version: "8.8", offer: "8.9", cuda_min: "11.0", cuda_max: "12", gpu_min: "3.5", gpu_max: "9.0"}
  - {version: "9.0", offer: "9.5", cuda_min: "11.0", cuda_max: "12", gpu_min: "5.0", gpu_max: "9.0"}
  - {version: "9.7", offer: "9.10", cuda_min: "11.0", cuda_max: "12", gpu_min: "5.0", gpu_max: "12.1"}
  - {version: "9.11", offer: "9.11", cuda_min: "12.0", cuda_max: "12", gpu_min: "7.5", gpu_max: "12.1"}
  - {version: "9.12", offer: "9.21", cuda_min: "12.0", cuda_max: "13", gpu_min: "7.5", gpu_max: "12.1"}

capabilities: ["2.0", "2.1", "3.0", "3.2", "3.5", "3.7", "5.0", "5.2", "5.3", "6.0", "6.1", "6.2", "7.0", "7.2",
               "7.5", "8.0", "8.6", "8.7", "8.9", "9.0", "10.0", "10.1", "10.3", "10.7", "11.0", "12.0", "12.1"]
