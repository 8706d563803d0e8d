#!/usr/bin/env bash
# The real generator writes build_info.py, from what the real CUDA rules were told.
set -e
source tools/python_bin_path.sh
external=$(readlink bazel-out)/../../../external
version=$(sed -n "s/^_VERSION = '\(.*\)'/\1/p" tensorflow/tools/pip_package/setup.py)
python=$(cat bazel-bin/tensorflow/tools/pip_package/python_tag.txt)
work=$(mktemp -d)
info=tensorflow-$version.dist-info
mkdir -p "$work/tensorflow/python/platform" "$work/$info"
PYTHONPATH=$external/local_config_cuda "$PYTHON_BIN_PATH" -B \
  tensorflow/tools/build_info/gen_build_info.py --key_value is_cuda_build=True \
  --raw_generate "$work/tensorflow/python/platform/build_info.py"
cp bazel-bin/probe/probe "$work/tensorflow"
printf '%s\n' "Metadata-Version: 2.1" "Name: tensorflow" "Version: $version" >"$work/$info/METADATA"
printf '%s\n' "Wheel-Version: 1.0" "Root-Is-Purelib: false" \
  "Tag: $python-$python-linux_x86_64" >"$work/$info/WHEEL"
"$PYTHON_BIN_PATH" -m wheel pack --dest-dir "$1" "$work"
rm -rf "$work"
