# What the shell tests share. Each takes the build folder as its argument, and runs in a scratch one.
# shellcheck shell=bash disable=SC2034
set -euo pipefail
build=$(realpath "$1")
source=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset GPCLAB_DATA GPCLAB_PLUGIN_PATH

fail() {
  echo "FAILED: $1" >&2
  exit 1
}

# exits STATUS COMMAND...: runs the command, and leaves all that it printed in $output.
exits() {
  local status=0
  output=$("${@:2}" 2>&1) || status=$?
  ((status == $1)) || fail "'${*:2}' ended with $status, not $1:"$'\n'"$output"
}

# printed PATTERN: a line of $output must match.
printed() {
  grep -qE -e "$1" <<<"$output" || fail "nothing matches '$1' in:"$'\n'"$output"
}

# Installs to one folder and moves that to $prefix, which is put on PATH.
install_and_move() {
  exits 0 cmake --install "$build" --prefix "$scratch/first"
  prefix="$scratch/moved here"
  mv "$scratch/first" "$prefix"
  PATH="$prefix/bin:$PATH"
}
