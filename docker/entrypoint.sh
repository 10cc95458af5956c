#!/usr/bin/env bash
set -e
# shellcheck source=/dev/null
source /opt/askgaze/install/setup.bash
exec "$@"
