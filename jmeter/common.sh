# shellcheck shell=bash
# What jmeter/run and jmeter/engine share. Runs on bash 3.2 (macOS).

project=$(CDPATH='' cd "$(dirname "$0")/.." && pwd)
address_pattern='(\[[0-9A-Fa-f:]+\]|[A-Za-z0-9][A-Za-z0-9.-]*)(:[0-9]{1,5})?'

refuse() {
  printf 'jmeter/%s: %s\n' "${0##*/}" "$*" >&2
  exit 2
}

# Runs a command in the background, since bash handles no signal while one is in the foreground.
step() {
  "$@" &
  wait $!
}

stop() {
  trap '' HUP INT TERM
  kill $! 2>/dev/null || true
  wait
  echo 'Stopped.' >&2
  exit "$1"
}

# Of Maven's output, shows each module, a count of the downloads, and the errors.
show_build() {
  local line downloads=0 module='Building ([^ ]+) .*\[([0-9]+/[0-9]+)\]'
  while IFS= read -r line; do
    if [[ $line =~ $module ]]; then
      echo "  ${BASH_REMATCH[2]} ${BASH_REMATCH[1]}"
    elif [[ $line == *'Downloaded from'* ]]; then
      ((++downloads % 25)) || echo "  $downloads files downloaded"
    elif [[ $line != *'[INFO]'* && $line != *'[WARNING]'* && $line == *[[:alpha:]]*' '* ]]; then
      printf '%s\n' "$line" >&2
    fi
  done
}

# Builds the modules $1, then runs the class $2 with the other arguments.
build_and_run() {
  command -v mvn >/dev/null || refuse 'Maven is missing. Install it, so that mvn is on the PATH.'
  trap 'stop 129' HUP
  trap 'stop 130' INT
  trap 'stop 143' TERM

  echo 'Building (the first build also downloads JMeter)'
  step mvn -B -f "$project/pom.xml" -pl "$1" -am -Dmaven.test.skip package > >(show_build) 2>&1

  # JMeter looks for the engines' key in the working directory.
  cd "$project/jmeter" || exit
  # It also asks for a full collection after every run, which only costs time.
  step "${JAVA_HOME:+$JAVA_HOME/bin/}java" -Xms1g -Xmx1g -XX:+UseParallelGC -XX:+DisableExplicitGC \
    -cp "target/classes:$(<target/classpath.txt)" "dev.penstock.loadtest.$2" "${@:3}"
}
