# shellcheck shell=bash
# Real system roots for the packages to run in. The caller sets `folder`, which keeps them,
# `toolchains`, and `shared`, a list of folders that they see under the same paths.
: "${folder:?}" "${toolchains:?}" "${shared:?}"

# from_debian NAME SUITE MMDEBSTRAP-OPTIONS...
from_debian() {
  [[ -e $folder/$1/.complete ]] && return
  echo "fetching $1"
  rm -rf "${folder:?}/$1"
  # This machine's own mirror, unless another is named. Old suites move to Debian's archive.
  # shellcheck disable=SC2016 # apt expands it
  local mirror=${GPUCHECK_DEBIAN_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)}
  mmdebstrap --quiet "${@:3}" "$2" "$folder/$1" "$mirror"
  touch "$folder/$1/.complete"
}

# from_toolchain NAME PROCESSOR: the toolchain's glibc 2.28 is that of RHEL 8, and has no programs.
from_toolchain() {
  rm -rf "${folder:?}/$1"
  cp --archive --link "$toolchains/$2/$2-conda-linux-gnu/sysroot" "$folder/$1"
}

make_userlands() {
  mkdir -p "$folder"
  # PoCL links its kernels with the system's linker and libraries.
  from_debian x86_64-debian11 bullseye --variant=essential --include=python3-pip,binutils,libc6-dev,libgcc-10-dev
  from_debian aarch64-debian11 bullseye --variant=extract --architectures=arm64 --include=libc6
  from_debian aarch64-debian12 bookworm --variant=extract --architectures=arm64 --include=libc6
  from_toolchain x86_64-rhel8 x86_64
  from_toolchain aarch64-rhel8 aarch64
}

# Runs in a mount namespace of its own: enter ROOT FOLDER... -- COMMAND...
enter() {
  local root=$1
  shift
  # Workers start from /proc/self/exe, so the kernel has to know qemu. Since Linux 6.7 a user
  # namespace can tell it so in private. On older kernels, qemu-user-static's own entry serves.
  if [[ $root == */aarch64-* ]] && mount -t binfmt_misc none /proc/sys/fs/binfmt_misc 2>/dev/null; then
    cat /usr/lib/binfmt.d/qemu-aarch64.conf >/proc/sys/fs/binfmt_misc/register
  fi
  mkdir -p "$root/tmp"
  mount -t tmpfs none "$root/tmp"
  while [[ $1 != -- ]]; do
    mkdir -p "$root$1"
    mount --rbind "$1" "$root$1"
    shift
  done
  shift
  exec env --ignore-environment PATH=/usr/sbin:/usr/bin:/sbin:/bin HOME=/tmp "${variables[@]}" \
    unshare --root "$root" --wd "$PWD" "$@"
}

# inside NAME [VARIABLE=VALUE...] COMMAND...: it starts in the current folder, which must be shared.
inside() {
  local name=$1 variables=() namespaces=(--mount)
  shift
  while [[ $1 == *=* ]]; do
    variables+=("$1")
    shift
  done
  [[ $name != aarch64-* ]] || namespaces+=(--map-root-user)
  unshare "${namespaces[@]}" bash -ec "$(declare -p variables && declare -f enter)"'; enter "$@"' bash \
    "$folder/$name" /proc /dev /sys "${shared[@]}" -- "$@"
}
