# Sourced by scripts/run and scripts/test: puts Java and the project's environment in place.
# Messages go to standard error, and the working folder stays the caller's.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
venv=$root/.venv

say() { echo "vcd: $*" >&2; }
have() { command -v "$1" >/dev/null; }
as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

# install_packages WHAT APT_NAMES DNF_NAMES BREW_NAMES
install_packages() {
  say "$1 is missing; installing it with the system's package manager"
  if have apt-get; then
    as_root apt-get update -qq || true  # one stale source need not stop the install
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $2
  elif have dnf; then
    as_root dnf install -qy $3
  elif have brew; then
    brew install $4
  else
    false
  fi >&2 </dev/null || { say "could not install $1; install it and try again"; exit 2; }
}

# macOS has a `java` even with no Java, so run it.
has_java() { "${JAVA_HOME:+$JAVA_HOME/bin/}java" -version >/dev/null 2>&1; }

need_java() {
  if has_java; then return; fi
  unset JAVA_HOME
  has_java || install_packages Java default-jre-headless java-21-openjdk-headless temurin@21
}

find_python() {
  for python in ${PYTHON:-python3 python3.15}; do
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 15))' 2>/dev/null && return
  done
  say "Python 3.15 or newer is needed; install it, or name it in PYTHON"
  exit 2
}

# Numba does not notice a change in a file that a cached function only calls into.
drop_stale_compiled_code() {
  local stamp=$root/vcd/methods/__pycache__/sources-seen
  if [ -e "$stamp" ] && [ -z "$(find "$root/vcd/methods" -name '*.py' -newer "$stamp")" ]; then
    return
  fi
  [ -w "$root/vcd/methods" ] || return 0  # then the cache is not kept here
  find "$root/vcd" -name '*.nb[ic]' -delete
  mkdir -p "${stamp%/*}" && touch "$stamp"
}

# need_environment [EXTRA]. The stamp is written last, so an interrupted install is done again.
need_environment() {
  local extra=${1:-} wanted stamp=$venv/installed-from
  drop_stale_compiled_code
  wanted=$(echo "$root" && cat "$root/pyproject.toml")
  if [ ! -x "$venv/bin/python" ] || [ "$(cat "$stamp" 2>/dev/null)" != "$wanted" ]; then
    say "making the environment in $venv; this takes a few minutes, once"
    find_python
    "$python" -c 'import ensurepip' 2>/dev/null ||
      install_packages "Python's venv module" python3-venv python3-pip python
    "$python" -m venv --clear "$venv"
  elif [ -z "$extra" ] || [ -e "$stamp.$extra" ]; then
    return
  else
    say "adding the $extra tools to $venv"
  fi
  "$venv/bin/python" -m pip install --quiet --disable-pip-version-check \
    --editable "$root${extra:+[$extra]}" >&2
  touch "$stamp${extra:+.$extra}"
  echo "$wanted" >"$stamp"
}
