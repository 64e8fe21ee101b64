#!/usr/bin/env bash
# Sets up the environment, then runs the notebooks, the tests, the benchmarks or JupyterLab.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

if [ -z "${DRIVERLAB_MIRROR+set}" ] && [ -d "$root/../shared/data" ]; then
  DRIVERLAB_MIRROR=$(cd "$root/../shared/data" && pwd)
  export DRIVERLAB_MIRROR
fi

make_venv() {
  for candidate in python3 python python3.14 python3.13 python3.12 python3.11; do
    if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      "$candidate" -m venv ${stamp:+--clear} "$root/.venv" # clears only what this script made
      return
    fi
  done
  echo "driverlab needs Python 3.11 or newer, and none is on the PATH." >&2
  exit 2
}

active=${VIRTUAL_ENV:-${CONDA_PREFIX:-}}
if [ -n "$active" ] && ! [ "$active" -ef "$root/.venv" ] && [ -x "$active/bin/driverlab" ]; then
  bin=$active/bin
  export PYTHONPATH=$root/lib${PYTHONPATH:+:$PYTHONPATH} # this checkout's code, whichever copy is installed
else
  bin=$root/.venv/bin
  # The stamp is written last, so an interrupted install, a new lock or a moved checkout installs again.
  wanted="$root $(cat "$root/requirements.lock" "$root/pyproject.toml" | cksum)"
  stamp=$(cat "$root/.venv/installed" 2>/dev/null || true)
  if [ "$stamp" != "$wanted" ]; then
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
