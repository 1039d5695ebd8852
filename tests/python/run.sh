#!/usr/bin/env bash
# Installs the Python package outside the checkout, from a git URL and from a wheel, and tests the
# second. Arguments go to pytest. WHORL_PYTHON names an interpreter other than Debian's; nothing is
# downloaded, so it must have what pyproject.toml names, and build, mypy, numpy and pytest.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
python=${WHORL_PYTHON:-/usr/bin/python3}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

mkdir -p repository/clients
cp -r "$root/proto" repository
cp -r "$root/clients/python" repository/clients
git -C repository init --quiet
git -C repository add .
git -C repository clean --quiet -dfx
git -C repository -c user.name=test -c user.email=test@localhost commit --quiet --message=Test

# Usage: install ENVIRONMENT REQUIREMENT
install() {
  "$python" -m venv --system-site-packages --without-pip "$1"
  "$1/bin/python" -m pip install --quiet --no-index --no-build-isolation "$2"
}
install from-git "git+file://$scratch/repository#subdirectory=clients/python"
# The wheel is made from the source distribution, which tests that too.
"$python" -m build --no-isolation --skip-dependency-check --outdir dist \
  repository/clients/python >build.log 2>&1 || { cat build.log; exit 1; }
install from-wheel dist/whorl-*.whl
diff --recursive --exclude=__pycache__ from-{git,wheel}/lib/python*/site-packages/whorl
rm -rf repository

PYTHONPATH=$root/tests/e2e from-wheel/bin/python -B -m pytest -q -rs -p no:cacheprovider \
  "$root/tests/python" "$@"
