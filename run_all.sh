#!/usr/bin/env bash
# Sets up the environment, then runs the notebooks, the tests, the benchmarks or JupyterLab.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

if [ -z "${DRIVERLAB_MIRROR+set}" ] && [ -d "$root/../shared/data" ]; then
  DRIVERLAB_MIRROR=$(cd "$root/../shared/data" && pwd)
  export DRIVERLAB_MIRROR
fi

has_this_checkout() {
  "$1" -c 'import sys, pathlib, driverlab
sys.exit(not pathlib.Path(driverlab.__file__).parent.samefile(sys.argv[1]))' "$root/lib/driverlab" 2>/dev/null
}

make_venv() {
  for candidate in python3 python python3.14 python3.13 python3.12 python3.11; do
    if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      "$candidate" -m venv --clear "$root/.venv"
      return
    fi
  done
  echo "driverlab needs Python 3.11 or newer, and none is on the PATH." >&2
  exit 2
}

active=${VIRTUAL_ENV:-${CONDA_PREFIX:-}}
if [ -n "$active" ] && ! [ "$active" -ef "$root/.venv" ] && has_this_checkout "$active/bin/python"; then
  bin=$active/bin
else
  bin=$root/.venv/bin
  # The stamp is written last, so an interrupted install, a new lock or a moved checkout installs again.
  wanted="$root $(cat "$root/requirements.lock" "$root/pyproject.toml" | cksum)"
  if [ "$(cat "$root/.venv/installed" 2>/dev/null)" != "$wanted" ]; then
    echo "Setting up .venv, which takes a few minutes the first time." >&2
    make_venv
    "$bin/python" -m pip install --quiet --no-deps --requirement "$root/requirements.lock" --editable "$root"
    echo "$wanted" > "$root/.venv/installed"
  fi
fi
export PATH="$bin:$PATH"

case "${1:-}" in
  test) shift; cd "$root"; exec python -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal "$@" ;;
  bench) shift; cd "$root"; exec python benchmarks/run.py "$@" ;;
  lab) shift; exec jupyter lab --ServerApp.root_dir "$root" --LabApp.default_url /lab/tree/notebooks "$@" ;;
  cohort | fetch) exec driverlab "$@" ;;
  exec) shift; exec "$@" ;;
  *) exec driverlab run "$@" ;;
esac
