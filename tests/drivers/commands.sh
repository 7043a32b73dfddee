#!/usr/bin/env bash
# Usage: commands.sh GPUCHECK FOLDER
# Runs gpucheck's commands on each OpenCL implementation that fetch.sh put in FOLDER. They are all
# healthy, so every command must pass, and only rusticl 22's clock may be doubted.
set -euo pipefail

gpucheck=$(realpath "$1")
folder=$(cd "$2" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
failures=0
cd "$(dirname "${BASH_SOURCE[0]}")/../../kernels"

# Each is run with --device 0:0.
commands=(
  "list"
  "check"
  "doctor"
  "bench asian compute memory transfer latency"
  "bench --fixings 300 --paths 20k -i 2"
  "bench matrix --size 3001"
  "bench --together --device host --paths 200k"
  "sweep --sizes 1000,1M"
  "sweep asian --sizes 1,5000"
  "stress --duration 2s --memory 64Mi"
  "occupancy chains.cl"
  "report"
)

# Of a run that passed: it was this implementation, it did verified work, and nothing was doubted.
# shellcheck disable=SC2016
readonly kHealthy='
  any(.platforms[]; "\(.name) \(.version)" | test($platform)) and
  (.command == "list" or (.command == "occupancy" and any(.kernels[]; .name == "chains")) or
    any(.results[]; .device == "0:0" and .status == "pass")) and
  all(.results[]; .status == "pass" or .status == "skipped") and
  (any(.findings[]; .code == "clock_unreliable") | not or $has_bad_clock)'

# try NAME PLATFORM-PATTERN VARIABLE=VALUE...
try() {
  local command words status started
  for command in "${commands[@]}"; do
    read -ra words <<<"$command"
    status=0 started=$SECONDS
    env -u OCL_ICD_FILENAMES -u OPENCL_LAYERS POCL_CACHE_DIR="$folder/cache/$1" \
      XDG_CACHE_HOME="$folder/cache" "${@:3}" \
      "$gpucheck" "${words[@]}" --device 0:0 --json --quiet >"$scratch/run.json" || status=$?
    if ((status == 0)) && jq --exit-status --arg platform "$2" \
      --argjson has_bad_clock "$([[ $1 == rusticl ]] && echo true || echo false)" \
      "$kHealthy" "$scratch/run.json" >/dev/null; then
      echo "ok    $1: $command ($((SECONDS - started)) s)"
    else
      echo "FAIL  $1: $command (exit $status)"
      jq '{platforms, findings, results: [.results[] | {workload, device, status, reason}]}' \
        "$scratch/run.json" || true
      failures=$((failures + 1))
    fi
  done
}

# vendors_for LIBRARY: a folder that registers only this driver.
vendors_for() {
  mkdir -p "$scratch/$1"
  echo "$1" >"$scratch/$1/only.icd"
  echo "$scratch/$1/"
}

try rusticl rusticl OCL_ICD_VENDORS="$(vendors_for libRusticlOpenCL.so.1)" \
  LD_LIBRARY_PATH="$folder/mesa/usr/lib/x86_64-linux-gnu" RUSTICL_ENABLE=llvmpipe
try intel-cpu Intel OCL_ICD_VENDORS="$folder/intel-cpu/etc/OpenCL/vendors/"
try pocl 'PoCL ([7-9]|[1-9][0-9])\.' OCL_ICD_VENDORS="$folder/pocl/etc/OpenCL/vendors/"

khronos=LD_LIBRARY_PATH=$folder/khronos-loader/targets/x86_64-linux/lib
system_pocl=$(vendors_for libpocl.so.2)
try khronos-loader PoCL OCL_ICD_VENDORS="$system_pocl" "$khronos"

# This loader needs the final slash. Leaving out LD_LIBRARY_PATH would fix that too, by bringing in
# the other loader, and would break whatever else needs it.
fix=$(env -u OCL_ICD_FILENAMES OCL_ICD_VENDORS="${system_pocl%/}" "$khronos" \
  "$gpucheck" doctor --device cpu --json | jq --raw-output '.findings[0].fix' || true)
if [[ $fix == *OCL_ICD_VENDORS* && $fix != *LD_LIBRARY_PATH* ]]; then
  echo "ok    khronos-loader: doctor names the narrowest fix"
else
  echo "FAIL  khronos-loader: doctor's fix for a missing slash is: $fix"
  failures=$((failures + 1))
fi

((failures == 0))
